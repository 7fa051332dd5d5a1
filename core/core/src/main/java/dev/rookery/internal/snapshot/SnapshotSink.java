package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.session.SessionTable;
import java.util.List;

/** Receives a partition's state as of one snapshot. */
public interface SnapshotSink {
    /** Takes the version of a snapshot's format, when one is read. */
    default void format(int version) {}

    /** Takes the schema of the objects that follow. Only a backup has one here, and not one of the first release. */
    default void schema(ServiceSchema schema) {}

    /** Takes each object once, in any order. */
    void object(String key, String name, ByteSlice encoded);

    /**
     * Takes the rest of the state, after the last object.
     *
     * @param multiPartition the records of the state that is kept for multi-partition commands
     * @param control the partition identity, the history of which replicas have served, and the decisions to abort
     *     commands; empty for a snapshot of the objects alone
     */
    default void finish(SessionTable.Saved sessions, List<ByteSlice> multiPartition, ByteSlice control) {}
}
