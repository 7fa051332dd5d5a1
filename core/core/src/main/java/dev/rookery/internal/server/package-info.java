/** Runs the protocols of replica and client on real threads, sockets, clocks and files, for the public API. */
@NullMarked
package dev.rookery.internal.server;

import org.jspecify.annotations.NullMarked;
