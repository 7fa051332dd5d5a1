/** Chooses a scheduling algorithm by its kind. It may use every algorithm's package, and none of them uses it. */
@NullMarked
package dev.rookery.internal.scheduling.factory;

import org.jspecify.annotations.NullMarked;
