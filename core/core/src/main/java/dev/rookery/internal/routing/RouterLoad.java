package dev.rookery.internal.routing;

import dev.rookery.scheduling.Footprint;

/** How much work waits for other partitions. Flow control and the metrics read it. For the event loop only. */
public interface RouterLoad {
    /** Of a cluster with one partition. */
    RouterLoad NONE = new RouterLoad() {};

    /** Whether so many commands wait for other partitions that no more should join them. */
    default boolean isOverCommandLimit() {
        return false;
    }

    /** Whether a new command of that session would have to wait behind one that waits for another partition. */
    default boolean wouldWait(Footprint footprint, long session) {
        return false;
    }

    /** Whether commands that have not run hold so many logged bytes that the sequencer should pause for them. */
    default boolean isOverByteLimit() {
        return false;
    }

    /** How many commands wait for their sequence number. */
    default int unplaced() {
        return 0;
    }

    /** How many sent messages wait for their acknowledgement. */
    default int unacknowledged() {
        return 0;
    }
}
