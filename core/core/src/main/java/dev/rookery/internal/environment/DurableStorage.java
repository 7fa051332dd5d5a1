package dev.rookery.internal.environment;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The extra services of an engine that keeps its log on disk. The futures may complete on any thread. */
public interface DurableStorage {
    /** A snapshot on disk, open for reading. */
    record Stored(long position, SnapshotBlocks blocks, Function<MalformedException, RuntimeException> damage) {}

    /** The latest snapshot, or null. */
    @Nullable
    Stored openSnapshot();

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
