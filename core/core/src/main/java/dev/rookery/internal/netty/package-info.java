/**
 * The real {@code EventLoop} and {@code Link}: a thin adapter that encodes and decodes frames over the package {@code
 * socket}. Only the code that hosts a replica or a client may use it; protocol code sees the package {@code transport}.
 */
@NullMarked
package dev.rookery.internal.netty;

import org.jspecify.annotations.NullMarked;
