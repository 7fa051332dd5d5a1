package dev.rookery.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.RecoveryReport;
import dev.rookery.StateMachine;
import dev.rookery.StoreKind;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.log.TruncatedBatchSequence;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.replica.Reconciler;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.store.ObjectReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The state of all of a cluster's partitions, rebuilt in this process from one surviving directory of each. */
final class ClusterReplay implements AutoCloseable {
    private final ClusterConfig config;
    private final StateMachine machine;
    private final SortedMap<Integer, SurvivingDirectory> chosen;
    private final OfflineEnvironment environment;
    private final SortedMap<Integer, LogReplay> replays = new TreeMap<>();
    private final List<OldLogCheck> checks = new ArrayList<>();
    private final @Nullable Reconciler reconciler;

    ClusterReplay(
            ClusterConfig config,
            StateMachine machine,
            SortedMap<Integer, SurvivingDirectory> chosen,
            RecoveryStoreFactory stores)
            throws IOException {
        boolean onDisk = config.store() == StoreKind.DISK
                || chosen.values().stream().anyMatch(SurvivingDirectory::hasCheckpoint);
        this.environment = new OfflineEnvironment(onDisk ? stores.get()::create : MemoryStore::new);
        Caching caching = config.caching();
        // A speculative run leaves its writes in place while it waits, which here may be forever.
        this.config = caching.mode() == Caching.Mode.SPECULATIVE
                ? config.toBuilder()
                        .caching(new Caching(Caching.Mode.CONSERVATIVE, caching.objects(), caching.maxObjectBytes()))
                        .build()
                : config;
        this.machine = machine;
        this.chosen = chosen;
        this.reconciler = LogReplay.newReconciler(config, environment);
    }

    /** @param acceptsNewResults see {@link OldLogCheck} */
    void readLogs(boolean acceptsNewResults) throws IOException {
        for (SurvivingDirectory survivor : chosen.values()) {
            LogReplay replay = new LogReplay(config, survivor.node(), machine, environment, environment::runUntilIdle);
            replays.put(survivor.partition(), replay);
            Optional.ofNullable(OldLogCheck.of(config, survivor, replay, acceptsNewResults))
                    .ifPresent(checks::add);
            if (survivor.snapshotPosition() > 0) {
                try (SnapshotBlocks snapshot = survivor.openSnapshot()) {
                    replay.load(snapshot);
                }
            }
            if (reconciler != null) {
                replay.registerWith(reconciler);
            }
            survivor.readLog((at, entry) -> {
                if (at.position() > survivor.snapshotPosition()) {
                    replay.read(at, entry);
                    checks.forEach(OldLogCheck::refuseDifference);
                }
            });
            replay.endOfLog();
        }
    }

    /**
     * The directories whose logs were started empty after their partition had lost its data. They have never served,
     * and would be mistaken for complete.
     */
    List<SurvivingDirectory> emptySuccessors() {
        List<SurvivingDirectory> successors = new ArrayList<>();
        replays.forEach((partition, replay) -> {
            Optional<SurvivingDirectory> conflictingDirectory = chosen.values().stream()
                    .filter(other ->
                            replayOf(other).state().identity().isConfirmed() && replay.isUnknownTo(replayOf(other)))
                    .findFirst();
            SurvivingDirectory survivor = requireNonNull(chosen.get(partition));
            if (conflictingDirectory.isPresent() && replay.state().identity().isConfirmed()) {
                throw SurvivingDirectories.differentIdentities(survivor, conflictingDirectory.get());
            } else if (conflictingDirectory.isPresent() || replay.wasRejected()) {
                successors.add(survivor);
            }
        });
        return successors;
    }

    /** See {@link Reconciler#reconcile}. */
    void finishOpenCommands(boolean mayRepeat) {
        if (reconciler == null) {
            runTasks();
            return;
        }
        reconciler.reconcile(this::runTasks, mayRepeat);
        chosen.forEach(
                (partition, survivor) -> reconciler.nameGaps(partition, visitor -> visitOlderLog(survivor, visitor)));
    }

    /** Call when all commands that can run have run. */
    void finishChecks() {
        checks.forEach(OldLogCheck::finish);
        replays.forEach((partition, replay) -> replay.checkDigests(requireNonNull(chosen.get(partition)).root));
    }

    /** Writes each object to the sink, and returns the report. */
    RecoveryReport save(SurvivingDirectories survivors, SnapshotSink objects) {
        ReplicatedState first = requireNonNull(replays.get(replays.firstKey())).state();
        objects.schema(checkedSchema(first.executor()));
        LongAdder count = new LongAdder();
        ObjectReader.Visitor encoder = (key, name, encoded) -> {
            count.increment();
            objects.object(key, name, encoded);
        };
        List<RecoveryReport.OpenCommand> commands = new ArrayList<>();
        try {
            if (reconciler == null) {
                first.store().reader().forEach(encoder);
            } else {
                reconciler.forEachObject(encoder);
                commands.addAll(reconciler.commands());
            }
        } catch (CodecException e) {
            throw new ReplicaFatalError("The data cannot be saved: " + e.getMessage(), e);
        }
        replays.values().forEach(replay -> commands.addAll(replay.droppedCommands()));
        PartitionSet layout = replays.values().stream()
                .map(replay -> replay.state().placement().layout())
                .reduce(PartitionSet::merge)
                .orElseThrow();
        return new RecoveryReport(
                survivors.report(),
                layout.stream()
                        .mapToObj(partition -> survivors.report(partition, chosen.get(partition), lastEntry(partition)))
                        .toList(),
                List.copyOf(commands),
                reconciler == null ? List.of() : reconciler.gaps(),
                reconciler == null ? List.of() : reconciler.missedMoves(),
                count.sum());
    }

    @Override
    public void close() {
        environment.close();
    }

    /** The service's schema, once it is known to describe the objects of every partition. */
    private ServiceSchema checkedSchema(CommandExecutor executor) {
        for (LogReplay replay : replays.values()) {
            List<String> problems = executor.compatibility()
                    .problems(
                            replay.state().activeBuild().schema(),
                            replay.state().store().reader());
            if (!problems.isEmpty()) {
                throw new ReplicaFatalError(String.join(" ", problems), null);
            }
        }
        return executor.serviceSchema();
    }

    private LogReplay replayOf(SurvivingDirectory survivor) {
        return requireNonNull(replays.get(survivor.partition()));
    }

    void runTasks() {
        boolean decided;
        do {
            environment.runUntilIdle();
            decided = false;
            for (LogReplay replay : replays.values()) {
                decided |= replay.decideHeldCommands();
            }
        } while (decided);
    }

    private void visitOlderLog(SurvivingDirectory survivor, Reconciler.OlderLog visitor) {
        TruncatedBatchSequence earlier = new TruncatedBatchSequence();
        try {
            survivor.readLog((at, entry) -> {
                if (at.position() <= survivor.snapshotPosition()) {
                    replayOf(survivor).visit(entry, earlier, visitor);
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(survivor.root + " cannot be read: " + DurableFiles.reason(e) + ".", e);
        }
    }

    private @Nullable Instant lastEntry(int partition) {
        LogReplay replay = replays.get(partition);
        long millis = replay == null ? 0 : replay.state().sessions().nowMillis();
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }
}
