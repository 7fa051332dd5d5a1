/**
 * Runs a replica and its engine on real threads, sockets, clocks and files, for the public API. It may use every other
 * package; protocol code must not use it.
 */
@NullMarked
package dev.rookery.internal.server;

import org.jspecify.annotations.NullMarked;
