/**
 * Length-prefixed frames over TCP with optional TLS, on a Netty event loop. Replicas, clients and both engines use it.
 * It knows nothing of what a frame holds, and of the rest of Rookery it uses only {@code LinkFailures}.
 */
@NullMarked
package dev.rookery.internal.socket;

import org.jspecify.annotations.NullMarked;
