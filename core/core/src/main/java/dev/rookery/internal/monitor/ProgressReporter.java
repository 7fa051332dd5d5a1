package dev.rookery.internal.monitor;

import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.session.SessionTable;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Builds the questions that a replica asks its peers about unfinished commands, and its answers to theirs. */
public final class ProgressReporter implements PeerMonitor.ProgressSource {
    private final ReplicaContext context;
    private final SessionTable sessions;
    private final Dispatcher dispatcher;
    private final AbortTable aborts;
    private final long instance;
    private final StallDetector stalls;
    private final FillMonitor fill;
    private final LongSupplier readTicket;
    private final BooleanSupplier isRestoring;
    private final Supplier<PollFrame.Standing> standing;
    private final BooleanSupplier isConfirmed;
    private final LongPredicate hasUnconfirmedRun;
    private final Runnable onPeersChanged;

    public ProgressReporter(
            ReplicaContext context,
            SessionTable sessions,
            Dispatcher dispatcher,
            AbortTable aborts,
            long instance,
            StallDetector stalls,
            FillMonitor fill,
            LongSupplier readTicket,
            BooleanSupplier isRestoring,
            BooleanSupplier isConfirmed,
            LongPredicate hasUnconfirmedRun,
            Supplier<PollFrame.Standing> standing,
            Runnable onPeersChanged) {
        this.hasUnconfirmedRun = hasUnconfirmedRun;
        this.isConfirmed = isConfirmed;
        this.standing = standing;
        this.isRestoring = isRestoring;
        this.context = context;
        this.sessions = sessions;
        this.dispatcher = dispatcher;
        this.aborts = aborts;
        this.instance = instance;
        this.stalls = stalls;
        this.fill = fill;
        this.readTicket = readTicket;
        this.onPeersChanged = onPeersChanged;
    }

    @Override
    public List<PollFrame.CommandId> questions() {
        return idsOf(Stream.concat(undecided(), stalls.stalled()));
    }

    @Override
    public PollFrame.Report answer(List<PollFrame.CommandId> questions) {
        return new PollFrame.Report(
                instance,
                dispatcher.taskContext().executor().build(),
                context.environment().wallMillis(),
                readTicket.getAsLong(),
                fill.isFull(),
                isConfirmed.getAsBoolean() && !isRestoring.getAsBoolean(),
                questions.stream().map(this::stateOf).toList(),
                idsOf(undecided()),
                standing.get());
    }

    @Override
    public void peersChanged() {
        onPeersChanged.run();
    }

    private Stream<CommandTask> undecided() {
        return dispatcher.held().stream().filter(task -> aborts.isUndecided(task.id()));
    }

    private PollFrame.State stateOf(PollFrame.CommandId command) {
        CommandTask task = dispatcher.findUnfinished(command.id());
        if (task != null && task.awaitsEffects()) {
            // Only the log can end this wait, so a standby counts towards the majority that an abort needs.
            return PollFrame.State.HELD;
        } else if (hasUnconfirmedRun.test(command.sequenceNumber())) {
            // The standby waits for a snapshot or a digest, which may itself wait for the decision.
            return task == null || task.state() == PollFrame.State.FINISHED
                    ? PollFrame.State.UNCONFIRMED
                    : PollFrame.State.HELD;
        }
        PollFrame.State state = task != null
                ? task.state()
                : command.sequenceNumber() < sessions.nextSequenceNumber()
                        ? PollFrame.State.FINISHED
                        : PollFrame.State.PENDING;
        return (state == PollFrame.State.PENDING || state == PollFrame.State.WAITING) && isRestoring.getAsBoolean()
                ? PollFrame.State.RESTORING
                : state;
    }

    private static List<PollFrame.CommandId> idsOf(Stream<CommandTask> tasks) {
        return tasks.distinct()
                .limit(PollFrame.MAX_COMMANDS)
                .map(CommandTask::commandId)
                .toList();
    }
}
