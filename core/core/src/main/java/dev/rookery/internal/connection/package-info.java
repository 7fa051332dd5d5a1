/** Connections to replicas over links: the handshake, heartbeats, addresses, and finding a leader. It does no I/O. */
@NullMarked
package dev.rookery.internal.connection;

import org.jspecify.annotations.NullMarked;
