package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.session.SessionTable;
import java.util.List;

/** Takes in a partition's state at a cut. */
public interface SnapshotSink {
    /** Takes each object once, in any order, from any number of threads. */
    void object(String key, String name, ByteSlice encoded);

    /**
     * Takes the rest, after the last object.
     *
     * @param crossing the records of the state that is kept for commands across partitions
     * @param control the partition's founding, who has served it, and the decisions to abort commands; empty for a cut of the objects alone
     */
    default void finish(SessionTable.Saved sessions, List<ByteSlice> crossing, ByteSlice control) {}
}
