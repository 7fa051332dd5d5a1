package dev.rookery.internal.multipartition;

import dev.rookery.Execution;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.multipartition.borrow.DynaStarBorrowTask;
import dev.rookery.internal.multipartition.borrow.DynaStarLendTask;
import dev.rookery.internal.multipartition.borrow.MixedBuildBorrowTask;
import dev.rookery.internal.multipartition.exchange.SsmrExchangeTask;
import dev.rookery.internal.multipartition.execution.GenepiIndependentTask;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.multipartition.execution.RemoteObjectCache;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.migration.MigrationTask;
import dev.rookery.internal.multipartition.migration.MovedKeyEventBuffer;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.check.KeySample;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates this partition's task for a multi-partition command that is being sequenced. For the event loop only. */
final class MultiPartitionTaskFactory {
    private final ReplicaContext context;
    private final int self;
    private final TaskContext tasks;
    private final CurrentPlacement currentPlacement;
    private final SessionTable sessions;
    private final KeySample keySample;
    private final ActiveBuild activeBuild;
    private final ExecutionPlanner planner;
    private final RemoteObjectCache caches;
    private final MovedKeyEventBuffer movedKeyEvents;

    /** For each partition, a schema of this one that needs no widening, and that partition's schema. Only a cache. */
    private final Map<Integer, List<ServiceSchema>> covered = new HashMap<>();

    MultiPartitionTaskFactory(
            ReplicaContext context,
            ReplicatedState state,
            ExecutionPlanner planner,
            RemoteObjectCache caches,
            MovedKeyEventBuffer movedKeyEvents) {
        this.context = context;
        this.self = context.self().partition();
        this.tasks = state.dispatcher().taskContext();
        this.currentPlacement = state.currentPlacement();
        this.sessions = state.sessions();
        this.keySample = state.loggedRouting().sample();
        this.activeBuild = state.activeBuild();
        this.planner = planner;
        this.caches = caches;
        this.movedKeyEvents = movedKeyEvents;
    }

    MultiPartitionTask create(
            MultiPartitionCommand command,
            ExecutionPlanner.Plan plan,
            @Nullable ReplySlot slot,
            Inbox inbox,
            MultiPartitionTask.Port port) {
        Placement placement = currentPlacement.get();
        MultiPartitionTask task;
        if (plan instanceof ExecutionPlanner.OnlyAt only) {
            if (only.partition() == self) {
                task = new MixedBuildBorrowTask(
                        tasks,
                        placement,
                        command,
                        slot,
                        inbox,
                        port,
                        only.checksReads(),
                        why -> planner.warn(command, why));
            } else {
                task = new DynaStarLendTask(tasks, placement, command, slot, inbox, port, only.partition());
                if (!task.footprint().isReadOnly()) {
                    rememberFieldsOf(only.partition(), command);
                }
            }
        } else if (PlacementChangeAdmission.isPlacementChange(command.envelope())) {
            task = beginMigration(command, slot, inbox, port);
        } else {
            task = asConfigured(command, slot, inbox, port);
        }
        task.assignBuild(task.runsServiceCode() ? task.ownVote().build() : ActiveBuild.NONE);
        return task;
    }

    private MultiPartitionTask asConfigured(
            MultiPartitionCommand command, @Nullable ReplySlot slot, Inbox inbox, MultiPartitionTask.Port port) {
        Placement placement = currentPlacement.get();
        if (command.envelope().system() == BackupCommandType.MARK
                || command.envelope().system() == SystemCommand.OfSeries.HEAD) {
            return new MultiPartitionTask(tasks, placement, command, slot, inbox, port) {
                @Override
                public Footprint footprint() {
                    return command.envelope().conflictFootprint();
                }

                @Override
                protected Status attempt(Resumer resumer) {
                    return finish(Outcome.NOTHING);
                }
            };
        }
        if (command.executionKindAt(self, tasks.executor()) != CommandType.ExecutionKind.ATOMIC) {
            return new GenepiIndependentTask(tasks, placement, command, slot, inbox, port);
        }
        // A restore from a backup always uses the exchange: it brings its objects to every destination, and an object
        // that is placed everywhere may not fit in a completion.
        if (context.config().execution() == Execution.EXCHANGE
                || command.envelope().runsNoHandler()) {
            return new SsmrExchangeTask(tasks, placement, command, slot, inbox, port, caches.claim(command));
        }
        return command.coordinator() == self
                ? new DynaStarBorrowTask(tasks, placement, command, slot, inbox, port)
                : new DynaStarLendTask(tasks, placement, command, slot, inbox, port, command.coordinator());
    }

    /** Enters the change's epoch, and returns the task that moves the objects. */
    private MigrationTask beginMigration(
            MultiPartitionCommand command, @Nullable ReplySlot slot, Inbox inbox, MultiPartitionTask.Port port) {
        MigrationTask task = new MigrationTask(
                tasks, currentPlacement.get(), command, slot, inbox, port, sessions.subscriptions(), this::migrated);
        currentPlacement.enter(task.after());
        if (task.after().epoch() == 1) {
            // So far the oracle could give a key another slot of the same partition.
            keySample.retainAgreeing(task.after());
        }

        task.sources().forEach(source -> rememberFieldsOf(source, command));
        return task;
    }

    /**
     * Widens this partition's schema before it stores another partition's bytes. These may have fields that the active
     * build keeps unread, and that a later build must not give another type.
     */
    private void rememberFieldsOf(int writer, MultiPartitionCommand command) {
        ServiceSchema own = activeBuild.schema();
        ServiceSchema other = command.voteOf(writer).schema();
        if (command.voteOf(self).hasBuild() && !List.of(own, other).equals(covered.get(writer))) {
            ServiceSchema wider = own.with(other);
            if (wider.equals(own)) {
                covered.put(writer, List.of(own, other));
            } else {
                activeBuild.remember(wider);
            }
        }
    }

    private void migrated(Placement before, Placement after, boolean tookPart, int keysSent) {
        context.environment().metrics().keysMoved(keysSent);
        if (tookPart) {
            movedKeyEvents.placementChanged(before, after);
        }
    }
}
