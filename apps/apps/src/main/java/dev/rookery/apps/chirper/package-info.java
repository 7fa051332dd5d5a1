/** A small social network, the graphs that it runs on, and its workload. */
@NullMarked
package dev.rookery.apps.chirper;

import org.jspecify.annotations.NullMarked;
