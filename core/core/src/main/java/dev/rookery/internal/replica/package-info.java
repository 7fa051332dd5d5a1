/** Wires one replica together, and routes its callers' requests. It does no I/O and reads no clock. For the event loop only. */
@NullMarked
package dev.rookery.internal.replica;

import org.jspecify.annotations.NullMarked;
