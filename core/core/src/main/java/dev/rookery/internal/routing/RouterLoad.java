package dev.rookery.internal.routing;

import dev.rookery.scheduling.Footprint;

/** How much work waits for other partitions. Flow control and the metrics read it. For the event loop only. */
public interface RouterLoad {
    /** The load of a cluster with one partition. */
    RouterLoad NONE = new RouterLoad() {};

    /** Whether so many commands wait for other partitions that commands which would also wait should be rejected. */
    default boolean isOverCommandLimit() {
        return false;
    }

    /** Whether a new command of that session would wait behind a command that waits for another partition. */
    default boolean wouldWait(Footprint footprint, long session) {
        return false;
    }

    /** Whether the logged values of unsettled commands take so many bytes that the sequencer should pause. */
    default boolean isOverByteLimit() {
        return false;
    }

    /** Whether a command for which this partition has voted with that build still waits for its sequence number. */
    default boolean hasUnsequenced(long build) {
        return false;
    }

    /** How many commands wait for their sequence number. */
    default int unsequenced() {
        return 0;
    }

    /** How many sent messages wait for their acknowledgement. */
    default int unacknowledged() {
        return 0;
    }
}
