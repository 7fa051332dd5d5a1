/**
 * The gateway, which turns ZooKeeper's calls into commands and the shards' changes into watch events. All its state is on one Netty
 * event loop, and none of it outlives a connection.
 */
@NullMarked
package dev.rookery.internal.volery.gateway;

import org.jspecify.annotations.NullMarked;
