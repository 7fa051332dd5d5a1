/**
 * Finds out whether a log of the first release gives the same results today. That release kept each object as an
 * instance from one command to the next. This package runs only in an offline replay, on one thread.
 */
@NullMarked
package dev.rookery.internal.upgrade;

import org.jspecify.annotations.NullMarked;
