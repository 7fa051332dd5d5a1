/**
 * SOFAJRaft as a peer. Only its own JVM has its jars, so the parent may load no class here but {@code JRaftSubject}.
 */
@NullMarked
package dev.rookery.benchmarks.peers.jraft;

import org.jspecify.annotations.NullMarked;
