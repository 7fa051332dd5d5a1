/** Finds the optional artifacts on the class path. */
@NullMarked
package dev.rookery.internal.plugins;

import org.jspecify.annotations.NullMarked;
