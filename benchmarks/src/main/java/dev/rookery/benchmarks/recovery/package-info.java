/**
 * What snapshots, restarts, elections and state transfers cost on {@code raft}, seen from outside real server
 * processes.
 */
@NullMarked
package dev.rookery.benchmarks.recovery;

import org.jspecify.annotations.NullMarked;
