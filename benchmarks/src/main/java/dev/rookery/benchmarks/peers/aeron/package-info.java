/** Aeron Cluster as a peer. It uses nothing of Rookery. */
@NullMarked
package dev.rookery.benchmarks.peers.aeron;

import org.jspecify.annotations.NullMarked;
