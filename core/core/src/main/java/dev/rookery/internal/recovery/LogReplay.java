package dev.rookery.internal.recovery;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.RecoveryReport;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.leader.AbortCoordinator;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.log.TruncatedBatchSequence;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.replica.Reconciler;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.server.ReplicaServer;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.util.MessageText;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stopped replica's snapshot and log, run again by a replica that has no peers and never leads. For one thread. */
public final class LogReplay {
    private static final Logger LOG = LoggerFactory.getLogger(LogReplay.class);

    private final Replica replica;
    private final Runnable runUntilIdle;
    private int unread;

    /** @param runUntilIdle runs the environment's loop and workers until they have nothing to do */
    public LogReplay(
            ClusterConfig config, Node self, StateMachine machine, Environment environment, Runnable runUntilIdle) {
        this.replica = new Replica(config, self, machine, environment);
        this.runUntilIdle = runUntilIdle;
    }

    /** Null if the class path allows only one partition. */
    public static @Nullable Reconciler newReconciler(ClusterConfig config, Environment environment) {
        return Replica.hasPartitioning(config) ? Replica.partitioning().newReconciler(environment) : null;
    }

    public ReplicatedState state() {
        return replica.state();
    }

    /** Call it before any entry is read. */
    public void load(SnapshotBlocks snapshot) {
        CompletableFuture<LogPosition> loaded = replica.restore(snapshot);
        runUntilIdle.run();
        loaded.join();
    }

    public void registerWith(Reconciler reconciler) {
        reconciler.watch(replica.context(), state(), replica.routing());
    }

    /**
     * Commands run as late as they can, so that a command which the log goes on to abort is not run to its end first.
     */
    public void read(LogPosition at, byte[] entry) {
        unread++;
        replica.deliver(at, List.of(entry), () -> unread--);
        while (unread > 0) {
            runUntilIdle.run();
        }
    }

    /** Closes all sessions: no client will acknowledge results, so no command may wait for that. */
    public void endOfLog() {
        state().sessions().closeAll();
        replica.endOfLog();
        runUntilIdle.run();
    }

    /**
     * Does the {@link AbortCoordinator}'s work for the commands that the log leaves undecided, and says whether there
     * were any. A command that throws an error again may have been acknowledged, so only the operator can skip it.
     */
    public boolean decideHeldCommands() {
        for (CommandTask task : state().dispatcher().unfinishedTasks()) {
            Error error = task.errorOfRetry();
            if (error != null) {
                throw new ReplicaFatalError(
                        "The logged command " + task.describe() + " throws " + MessageText.line(error.toString())
                                + ". Give the JVM more memory, or leave the command out with -Drookery.skip-commands="
                                + task.invocation().id() + ".",
                        error);
            }
        }
        AbortTable aborts = state().aborts();
        Map<Long, Failure> requests = aborts.requests();
        requests.forEach((command, failure) -> {
            CommandTask task = state().dispatcher().findUnfinished(command);
            if (task == null) {
                aborts.read(new LogRecord.Retry(command, state().sessions().nextSequenceNumber()));
            } else {
                // Another partition has failed it or waits to, so no replica has shown its effects.
                aborts.read(new LogRecord.Abort(
                        task.commandId(), false, List.of(), AbortCoordinator.otherExecutors(task), failure));
            }
        });
        List<CommandTask> held = state().dispatcher().held().stream()
                .filter(task -> aborts.isUndecided(task.id()))
                .toList();
        held.forEach(task -> aborts.read(new LogRecord.Retry(task.id(), task.sequenceNumber() + 1)));
        return !held.isEmpty() || requests.keySet().stream().anyMatch(command -> !aborts.isUndecided(command));
    }

    /** Refuses a replay that the log's digests do not confirm, unless the operator accepts its results. */
    void checkDigests(Path root) {
        DivergenceDetector divergence = replica.divergence();
        String why = divergence.whyUnconfirmed();
        if (why != null && divergence.hasOperatorsWord()) {
            LOG.warn("The backup gets new results from {}. {}", root, why);
        } else if (why != null) {
            throw new IllegalArgumentException("The replay of " + root + " is not what was acknowledged. " + why
                    + " Recover with the build and the settings that ran those commands. If that is lost, or the partitions"
                    + " had different builds, accept new results with -D"
                    + ReplicaServer.ACCEPT_PROPERTY + "=true.");
        }
    }

    /** The single-partition commands that write, and that could not run. */
    public List<RecoveryReport.OpenCommand> droppedCommands() {
        List<Integer> here = List.of(state().self().partition());
        return state().dispatcher().unfinishedTasks().stream()
                .filter(task -> !task.isMultiPartition() && !task.footprint().isReadOnly())
                .map(task -> new RecoveryReport.OpenCommand(task.describe(), here, here, RecoveryReport.Result.DROPPED))
                .toList();
    }

    /** Whether the other's log knows this partition by another {@link PartitionIdentity}. */
    public boolean isUnknownTo(LogReplay other) {
        int partition = state().self().partition();
        long known = other.state().identity().idOf(partition);
        long own = state().identity().id();
        return own != PartitionIdentity.NONE
                && known != PartitionIdentity.NONE
                && known != own
                && other.state().placement().layout().has(partition);
    }

    /** Whether this log was started in place of a lost log, and so has never served. */
    public boolean wasRejected() {
        return !state().identity().isConfirmed()
                && !state().identity().refusal().isEmpty();
    }

    /**
     * Passes the visitor an entry from before the snapshot, and runs nothing.
     *
     * @param earlier has seen the earlier entries that remain
     */
    public void visit(byte[] entry, TruncatedBatchSequence earlier, Reconciler.OlderLog visitor) {
        Batch batch = Batch.read(entry);
        if (!earlier.accept(batch.header())) {
            return;
        }
        for (LogRecord record : batch.records()) {
            if (record instanceof LogRecord.PartitionMessages post) {
                visitor.posted(post.from(), post.messages());
            } else if (record instanceof LogRecord.Submit submit) {
                visit(submit, batch.header().stampMillis(), visitor);
            }
        }
    }

    private void visit(LogRecord.Submit submit, long stampMillis, Reconciler.OlderLog visitor) {
        try {
            submit.requests().forEach((index, number, type, ordering, body) -> {
                if (!submit.shed().get(index) && !submit.unreadable().get(index)) {
                    visitor.submitted(new Invocation(
                            Envelope.read(submit.requests().types().get(type), body.copy()),
                            stampMillis,
                            Invocation.seedOf(state().self().partition(), submit.session(), number),
                            Invocation.NO_CALLER));
                }
            });
        } catch (MalformedException brokenClient) {
            // The sequencer refused it too.
        }
    }
}
