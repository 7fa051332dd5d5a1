/** The real loop, clock and sockets, on Netty. No other package touches Netty's channels. */
@NullMarked
package dev.rookery.internal.netty;

import org.jspecify.annotations.NullMarked;
