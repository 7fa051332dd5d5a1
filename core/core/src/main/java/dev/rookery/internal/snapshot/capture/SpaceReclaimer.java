package dev.rookery.internal.snapshot.capture;

import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.monitor.FillMonitor;
import dev.rookery.internal.store.ObjectStore;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns deleted data into free space while the {@link FillMonitor} warns. It compacts the store, and then saves a
 * snapshot or a checkpoint, since the one before holds the deleted data too. For the event loop only.
 */
public final class SpaceReclaimer {
    /** The pause after a round is this many times as long as the round. */
    private static final int BACKOFF_FACTOR = 10;

    /** A round rewrites the whole state. Until a limit is reached, it waits for one part in so many to be deleted. */
    private static final int STATE_PER_DELETED_BYTE = 32;

    private final ReplicaContext context;
    private final ObjectStore objects;
    private final FillMonitor fill;
    private final @Nullable SnapshotScheduler snapshots;
    /** The store's {@link ObjectStore#removedBytes} at the start of the last round that succeeded. */
    private long reclaimedBytes;
    /** Until the first round, the disk store's files may hold what was deleted before the replica's start. */
    private boolean hasReclaimed;
    /** The engine drops its log only up to the snapshot before the latest, so one more must follow this position. */
    private long logKeptUpTo = Long.MAX_VALUE;

    private boolean busy;

    /** @param snapshots null unless the engine is durable */
    public SpaceReclaimer(
            ReplicaContext context, ObjectStore objects, FillMonitor fill, @Nullable SnapshotScheduler snapshots) {
        this.context = context;
        this.objects = objects;
        this.fill = fill;
        this.snapshots = snapshots;
    }

    /** Begins a round if one is due. Call it at intervals, but not while the state is being loaded. */
    public void check(long position) {
        if (!fill.diskWarns()) {
            logKeptUpTo = Long.MAX_VALUE;
        }
        boolean isShort = fill.diskWarns() || (objects.usesDisk() && fill.storeWarns());
        if (busy || !isShort || (snapshots != null && snapshots.keepsEarlierForm())) {
            return;
        }
        long removedBytes = objects.removedBytes();
        long deletedBytes = removedBytes - reclaimedBytes;
        boolean compacts = fill.isFull()
                ? deletedBytes > 0 || (objects.usesDisk() && !hasReclaimed)
                : deletedBytes > objects.usedBytes() / STATE_PER_DELETED_BYTE;
        if ((compacts || position > logKeptUpTo) && hasRoomForCopy(deletedBytes)) {
            begin(compacts, removedBytes);
        }
    }

    /** A round writes what is left of the state before it frees anything, and must not take the log's last space. */
    private boolean hasRoomForCopy(long deletedBytes) {
        DurableStorage storage = context.environment().storage();
        return storage == null || storage.freeBytes() > objects.usedBytes() - (objects.usesDisk() ? deletedBytes : 0);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A round that has failed is due again after its pause.
    private void begin(boolean compacts, long removedBytes) {
        busy = true;
        long begunMillis = context.loop().monotonicMillis();
        CompletableFuture<Boolean> compacted =
                compacts ? objects.entries().compact() : CompletableFuture.completedFuture(false);
        compacted.whenComplete((isComplete, storeFailure) -> context.loop().execute(() -> {
            if (storeFailure != null || objects.isClosed()) {
                pause(begunMillis);
                return;
            }
            save().whenComplete((position, failure) -> {
                if (failure == null) {
                    logKeptUpTo = compacts ? position : Long.MAX_VALUE;
                    reclaimedBytes = isComplete ? removedBytes : reclaimedBytes;
                    hasReclaimed |= isComplete;
                }
                pause(begunMillis);
            });
        }));
    }

    private CompletableFuture<Long> save() {
        return snapshots == null ? CompletableFuture.completedFuture(Long.MAX_VALUE) : snapshots.saveAnew();
    }

    private void pause(long begunMillis) {
        long tookMillis = context.loop().monotonicMillis() - begunMillis;
        context.loop()
                .schedule(Math.max(context.leaderTimeoutMillis(), BACKOFF_FACTOR * tookMillis), () -> busy = false);
    }
}
