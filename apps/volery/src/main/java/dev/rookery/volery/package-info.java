/** Volery, a partitioned coordination service that ZooKeeper's clients can use: the service, and the gateway in front of it. */
@NullMarked
package dev.rookery.volery;

import org.jspecify.annotations.NullMarked;
