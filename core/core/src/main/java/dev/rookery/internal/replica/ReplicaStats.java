package dev.rookery.internal.replica;

/**
 * How a replica stands at one moment.
 *
 * @param admitting commands that wait at a leader for a batch
 * @param unread positions of the log that the sequencer has not come to
 * @param unplaced commands that wait for other partitions' votes
 * @param running commands that wait for a worker, or run
 * @param settling commands that have run, and wait for other partitions' signals
 * @param outgoing messages that other partitions have not acknowledged
 */
public record ReplicaStats(
        boolean leader,
        boolean ready,
        long position,
        long epoch,
        long keys,
        int sessions,
        int connections,
        int admitting,
        int unread,
        int unplaced,
        int running,
        int settling,
        int outgoing) {}
