package dev.rookery.internal.environment;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a replica gets besides, if its engine keeps the log on disk. The futures may complete on any thread. */
public interface DurableStorage {
    /** A snapshot on disk, open for reading. */
    record Stored(long position, SnapshotBlocks blocks, Function<MalformedException, RuntimeException> damage) {}

    /** The latest snapshot, or null. */
    @Nullable
    Stored openSnapshot();

    /**
     * Makes a complete spool the latest snapshot, unless there is a later one, and lets the engine drop its log. The spool
     * can still be read. Not for the loop.
     */
    void keep(SnapshotBlocks snapshot, LogPosition at);

    /** See {@link Member#incarnation()}. */
    long incarnation();

    /** Whether its engine has ever started, also in an earlier life. Until then, it waits to hear whether its group exists. */
    boolean hasLog();

    /** Whether its directory was made in format 1, when logs had no ids. */
    boolean hasFormat1();

    /** As {@link dev.rookery.internal.consensus.DurableEngine#readIndex}. */
    CompletableFuture<Long> readIndex();

    /** As {@link dev.rookery.internal.consensus.DurableEngine#changeMembers}. */
    CompletableFuture<Void> changeMembers(int leaving, @Nullable Member joining);

    /** As {@link dev.rookery.internal.consensus.DurableEngine#transferLeadership}. */
    CompletableFuture<Void> transferLeadership(int replica);
}
