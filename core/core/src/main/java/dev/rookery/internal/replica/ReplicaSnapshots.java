package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.release.StartupSchemaCheck;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.capture.SnapshotScheduler;
import dev.rookery.internal.snapshot.transfer.SnapshotFetcher;
import dev.rookery.internal.snapshot.transfer.SnapshotLoader;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads a replica's state from its disk or from a peer's snapshot, and saves it on request or when the form on disk is
 * outdated. For the event loop only.
 */
final class ReplicaSnapshots {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSnapshots.class);

    private final Replica replica;
    private final ReplicaContext context;
    private final Environment environment;
    private final StartupSchemaCheck start;
    private final LoadedStateCheck oracleCheck;
    private final ReplicaRepair repair;

    ReplicaSnapshots(
            Replica replica,
            ReplicaContext context,
            StartupSchemaCheck start,
            LoadedStateCheck oracleCheck,
            ReplicaRepair repair) {
        this.replica = replica;
        this.context = context;
        this.environment = context.environment();
        this.start = start;
        this.oracleCheck = oracleCheck;
        this.repair = repair;
    }

    /** As {@link Replica#recover}. */
    CompletableFuture<LogPosition> recover() {
        DurableStorage storage = requireNonNull(environment.storage());
        start.setOpeningSaved(true);
        return openSaved(storage).thenApply(position -> {
            start.setOpeningSaved(false);
            if (storage.hasFormat1() && replica.state().activeBuild().id() == ActiveBuild.NONE) {
                // The first release's log names no build, so nothing would keep a later one from running it again.
                saveOnceCaughtUp(replica.partition());
            }
            return position;
        });
    }

    private CompletableFuture<LogPosition> openSaved(DurableStorage storage) {
        DurableStorage.Reopened checkpoint = storage.openCheckpoint();
        if (checkpoint != null) {
            replica.replacePartition(checkpoint.entries());
            replica.state().store().setSize(checkpoint.keyCount());
            DurableStorage.Stored rest = checkpoint.sequencerState();
            return read(rest.blocks(), rest.damage());
        }
        DurableStorage.Stored stored = storage.openSnapshot(0);
        if (stored == null) {
            oracleCheck.startEmpty(replica.state().store());
        }
        return stored == null
                ? CompletableFuture.completedFuture(LogPosition.START)
                : load(stored.blocks(), stored.damage());
    }

    /** As {@link Replica#restore(int, long)}. */
    CompletableFuture<LogPosition> restore(int peer, long minPosition) {
        Node source = context.book().find(context.self().partition(), peer).orElse(null);
        if (source == null) {
            return CompletableFuture.failedFuture(new IOException("The address of replica " + peer + " is not known."));
        }

        if (repair.isRunning()) {
            return CompletableFuture.failedFuture(new IOException("It is repairing its state."));
        }
        LOG.info("{} asks {} for a snapshot", context.self().name(), source.name());
        replica.setStateLoaded(false);
        return SnapshotFetcher.fromPeer(context, source, minPosition)
                .whenComplete((blocks, failure) -> replica.setStateLoaded(failure != null))
                .thenCompose(blocks -> {
                    repair.engineRestored();
                    return restore(blocks);
                });
    }

    /** As {@link #restore(SnapshotBlocks)}, and the snapshot on disk is replaced once the replica has caught up. */
    CompletableFuture<LogPosition> repair(SnapshotBlocks snapshot) {
        return restore(snapshot).thenApply(checkpoint -> {
            SnapshotScheduler snapshotScheduler = replica.partition().snapshotScheduler;
            if (snapshotScheduler != null && !snapshotScheduler.keepsEarlierForm()) {
                snapshotScheduler.markOutdated();
                saveOnceCaughtUp(replica.partition());
            }
            return checkpoint;
        });
    }

    /** As {@link Replica#restore(SnapshotBlocks)}. */
    CompletableFuture<LogPosition> restore(SnapshotBlocks snapshot) {
        return load(snapshot, damage -> damage);
    }

    /** As {@link Replica#saveSnapshot}. */
    CompletableFuture<Long> save() {
        SnapshotScheduler snapshotScheduler = replica.partition().snapshotScheduler;
        if (snapshotScheduler == null) {
            return CompletableFuture.failedFuture(
                    new IOException("the engine " + context.config().engine() + " keeps nothing on disk"));
        } else if (replica.isRestoring() || replica.partition().stalls.hasStuckCommand()) {
            return CompletableFuture.failedFuture(
                    new IOException(replica.isRestoring() ? "it is being restored" : "a command does not end"));
        }
        return snapshotScheduler.save(replica.partition().position());
    }

    /** Replaces the state with that of a snapshot. */
    private CompletableFuture<LogPosition> load(
            SnapshotBlocks snapshot, Function<MalformedException, RuntimeException> damage) {
        replica.replacePartition(environment.newStore());
        return read(snapshot, damage).thenApply(checkpoint -> {
            DurableStorage storage = environment.storage();
            if (storage != null && (storage.takesCheckpoints() || storage.hasCheckpoint())) {
                requireNonNull(replica.partition().snapshotScheduler).markOutdated();
                saveOnceCaughtUp(replica.partition());
            }
            return checkpoint;
        });
    }

    /**
     * Saves the state in the form that the next start wants. Until the log has been replayed, the earlier form is kept,
     * since the operator may yet have to go back to the earlier store or version.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The action handles the failure.
    private void saveOnceCaughtUp(PartitionState loaded) {
        environment.loop().schedule(context.config().leaderTimeout().toMillis() / 2, () -> {
            if (replica.partition() == loaded) {
                replica.catchUp().thenCompose(done -> save()).whenComplete((position, failure) -> {
                    if (failure != null) {
                        saveOnceCaughtUp(loaded);
                    } else {
                        loaded.release.requestUpdate();
                    }
                });
            }
        });
    }

    private CompletableFuture<LogPosition> read(
            SnapshotBlocks snapshot, Function<MalformedException, RuntimeException> damage) {
        return new SnapshotLoader(
                        environment,
                        replica.partition().snapshotReader(),
                        replica.partition()::restoredTo,
                        snapshot,
                        damage)
                .done
                .thenCompose(checkpoint -> oracleCheck.check(replica.state()).thenApply(fits -> checkpoint))
                .thenApply(checkpoint -> {
                    LOG.info("{} is restored to position {}", context.self().name(), checkpoint.position());
                    replica.setStateLoaded(true);
                    return checkpoint;
                });
    }
}
