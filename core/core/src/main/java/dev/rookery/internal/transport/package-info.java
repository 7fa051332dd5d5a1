/**
 * The interfaces through which protocol code gets its thread, clock and connections, and small helpers on top of them.
 * Nothing here does I/O or reads a clock, so a simulator can implement all of it.
 */
@NullMarked
package dev.rookery.internal.transport;

import org.jspecify.annotations.NullMarked;
