/** Invariant checks, and text for messages. It depends on nothing else in Rookery. */
@NullMarked
package dev.rookery.internal.util;

import org.jspecify.annotations.NullMarked;
