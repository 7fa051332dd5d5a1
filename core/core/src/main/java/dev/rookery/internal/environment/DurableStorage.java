package dev.rookery.internal.environment;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.store.KeyValueStore;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The extra services of an engine that keeps its log on disk. The futures may complete on any thread. */
public interface DurableStorage {
    /** A snapshot on disk, open for reading. */
    record Stored(long position, SnapshotBlocks blocks, Function<MalformedException, RuntimeException> damage) {}

    /**
     * A checkpoint that has become a store again.
     *
     * @param sequencerState a snapshot with all but the objects
     */
    record Reopened(KeyValueStore entries, long keyCount, Stored sequencerState) {}

    /** The latest snapshot, or the latest checkpoint read as a snapshot. Null if there is none at or after the position. */
    @Nullable
    Stored openSnapshot(long minPosition);

    /** Whether this replica saves checkpoints of a disk store, and not whole snapshots. */
    default boolean takesCheckpoints() {
        return false;
    }

    /** Whether the latest of the snapshots and checkpoints is a checkpoint. */
    default boolean hasCheckpoint() {
        return false;
    }

    /**
     * The latest checkpoint, if this replica takes checkpoints . Otherwise null,
     * and the objects must be loaded one by one from {@link #openSnapshot}.
     */
    default @Nullable Reopened openCheckpoint() {
        return null;
    }

    /** Only if this replica {@linkplain #takesCheckpoints takes checkpoints}. The event loop may call it. */
    default SnapshotOutput newCheckpoint(LogPosition at, KeyValueStore entries) {
        throw new UnsupportedOperationException("This replica takes no checkpoints.");
    }

    /**
     * Makes a complete spool the latest snapshot, unless a later snapshot exists, and lets the engine truncate its log.
     * The spool stays readable. Must not be called on the event loop.
     */
    void keep(SnapshotBlocks snapshot, LogPosition at);

    /** The free space on the data directory's volume a moment ago, or {@link Long#MAX_VALUE}. It never waits. */
    default long freeBytes() {
        return Long.MAX_VALUE;
    }

    /** See {@link Member#incarnation()}. */
    long incarnation();

    /**
     * Whether this replica's engine has ever started, in this process or an earlier one. Until then, the replica waits
     * to hear whether its group exists.
     */
    boolean hasLog();

    /** Whether the data directory was created in format 1, before partitions had ids. */
    boolean hasFormat1();

    /** As {@link dev.rookery.internal.consensus.DurableEngine#readIndex}. */
    CompletableFuture<Long> readIndex();

    /** As {@link dev.rookery.internal.consensus.DurableEngine#changeMembers}. */
    CompletableFuture<Void> changeMembers(int leaving, @Nullable Member joining);

    /** As {@link dev.rookery.internal.consensus.DurableEngine#transferLeadership}. */
    CompletableFuture<Void> transferLeadership(int replica);
}
