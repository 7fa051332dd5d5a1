package dev.rookery.internal.replica;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PlacementKind;
import dev.rookery.RecoveryReport;
import dev.rookery.StateMachine;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.state.Accident;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Failure;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Text;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A stopped replica's snapshot and log, run again by a replica that has no peers and never leads. For one thread. */
public final class LogReplay {
    private final Replica replica;
    private final Runnable runUntilIdle;
    private int unread;

    /** @param runUntilIdle runs the environment's loop and workers until they have nothing to do */
    public LogReplay(
            ClusterConfig config, Node self, StateMachine machine, Environment environment, Runnable runUntilIdle) {
        this.replica = new Replica(config, self, machine, environment);
        this.runUntilIdle = runUntilIdle;
    }

    /** Null for a cluster that has one partition for good. */
    public static @Nullable Reconciler newReconciler(ClusterConfig config, Environment environment) {
        return config.partitionBound() > 1 || config.placement() == PlacementKind.DYNAMIC
                ? Replica.partitioning().newReconciler(environment)
                : null;
    }

    public Site site() {
        return replica.site();
    }

    /** Before anything else. */
    public void load(Spool snapshot) {
        CompletableFuture<Checkpoint> loaded = replica.restore(snapshot);
        runUntilIdle.run();
        loaded.join();
    }

    public void showTo(Reconciler reconciler) {
        reconciler.watch(site(), replica.crossing());
    }

    /** Commands run as late as they can, so that one which the log goes on to abort is not run to its end first. */
    public void read(Checkpoint at, byte[] entry) {
        unread++;
        replica.deliver(at, List.of(entry), () -> unread--);
        while (unread > 0) {
            runUntilIdle.run();
        }
    }

    /** No client will take its results, so no command may wait for that. */
    public void endOfLog() {
        site().sessions().closeAll();
        runUntilIdle.run();
    }

    /**
     * Does the {@link AbortCoordinator}'s work for the commands that the log leaves undecided, and says whether there were any. One that
     * throws an error again may have been acknowledged, so only the operator can give it up.
     */
    public boolean decideHeldCommands() {
        for (Job job : site().dispatcher().unfinishedJobs()) {
            Error error = job.errorOfRetry();
            if (error != null) {
                throw new Accident(
                        "The logged command " + job.describe() + " throws " + Text.line(error.toString())
                                + ". Give the JVM more memory, or leave the command out with -Drookery.skip-commands="
                                + job.invocation().id() + ".",
                        error);
            }
        }
        AbortTable aborts = site().aborts();
        Map<Long, Failure> requests = aborts.requests();
        requests.forEach((command, failure) -> {
            Job job = site().dispatcher().findUnfinished(command);
            if (job == null) {
                aborts.read(new LogRecord.Retry(command, site().sessions().places()));
            } else {
                // Another partition has failed it or waits to, so no replica has shown its effects.
                aborts.read(new LogRecord.Abort(
                        job.commandId(), false, List.of(), AbortCoordinator.otherExecutors(job), failure));
            }
        });
        List<Job> held = site().dispatcher().held().stream()
                .filter(job -> aborts.isUndecided(job.id()))
                .toList();
        held.forEach(job -> aborts.read(new LogRecord.Retry(job.id(), job.place() + 1)));
        return !held.isEmpty() || requests.keySet().stream().anyMatch(command -> !aborts.isUndecided(command));
    }

    /** The commands of this partition alone that write, and that could not run. */
    public List<RecoveryReport.OpenCommand> droppedCommands() {
        List<Integer> here = List.of(site().self().partition());
        return site().dispatcher().unfinishedJobs().stream()
                .filter(job -> !job.isShared() && !job.footprint().isReadOnly())
                .map(job -> new RecoveryReport.OpenCommand(job.describe(), here, here, RecoveryReport.Result.DROPPED))
                .toList();
    }

    /** Whether the other's log knows this partition by another {@link Founding}. */
    public boolean isUnknownTo(LogReplay other) {
        int partition = site().self().partition();
        long known = other.site().founding().idOf(partition);
        long own = site().founding().id();
        return own != Founding.NONE
                && known != Founding.NONE
                && known != own
                && other.site().placement().layout().has(partition);
    }

    /** Whether it was founded in the place of a log that was lost, and so has never served. */
    public boolean wasRejected() {
        return !site().founding().isConfirmed() && !site().founding().refusal().isEmpty();
    }

    /** Shows an entry from before the snapshot, and runs nothing. */
    public void show(byte[] entry, Reconciler.OlderLog visitor) {
        Batch batch = Batch.read(entry);
        for (LogRecord record : batch.records()) {
            if (record instanceof LogRecord.Post post) {
                visitor.posted(post.from(), post.messages());
            } else if (record instanceof LogRecord.Submit submit) {
                show(submit, batch.stampMillis(), visitor);
            }
        }
    }

    private void show(LogRecord.Submit submit, long stampMillis, Reconciler.OlderLog visitor) {
        try {
            submit.requests().forEach((index, number, type, turn, body) -> {
                if (!submit.shed().get(index) && !submit.unreadable().get(index)) {
                    visitor.submitted(new Invocation(
                            Envelope.read(submit.requests().types().get(type), body.copy()),
                            stampMillis,
                            Invocation.seedOf(site().self().partition(), submit.session(), number),
                            Invocation.NOBODY));
                }
            });
        } catch (MalformedException brokenClient) {
            // The sequencer refused it too.
        }
    }
}
