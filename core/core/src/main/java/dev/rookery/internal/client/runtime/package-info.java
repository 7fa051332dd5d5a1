/** Runs the client's protocol on real threads and sockets: flow control, callbacks and subscriptions. */
@NullMarked
package dev.rookery.internal.client.runtime;

import org.jspecify.annotations.NullMarked;
