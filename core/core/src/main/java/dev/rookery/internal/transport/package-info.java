/**
 * The thread, clock and connections that protocol code is handed, and what it builds on them. Nothing here does I/O or
 * reads a clock, so a simulator can stand in for all of it.
 */
@NullMarked
package dev.rookery.internal.transport;

import org.jspecify.annotations.NullMarked;
