package dev.rookery.internal.routing;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.execution.ReplicaFatalError;
import java.util.List;
import java.util.function.Supplier;

/**
 * The router's part of a snapshot: the commands and messages that are on their way between partitions. For the event
 * loop only.
 */
public interface SnapshotSection {
    SnapshotSection NONE = new SnapshotSection() {};

    /**
     * Begins a snapshot. The returned supplier is called once, when every command that was dispatched before the
     * snapshot has been released.
     */
    default Supplier<List<ByteSlice>> begin() {
        return List::of;
    }

    /** Loads one record that {@link #begin} made. The records come in their original order, after the sessions. */
    default void load(Decoder record) {
        throw new ReplicaFatalError("The snapshot has a placement. " + SinglePartitionRouter.NEEDS_PARTITIONING, null);
    }
}
