/** A partition's objects and timers, by key. The scheduler keeps writers of one key apart. */
@NullMarked
package dev.rookery.internal.store;

import org.jspecify.annotations.NullMarked;
