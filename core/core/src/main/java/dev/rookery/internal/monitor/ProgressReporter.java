package dev.rookery.internal.monitor;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.read.ReadGrant;
import dev.rookery.internal.replica.Site;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What one copy of a partition asks its peers, and what it answers them. */
public final class ProgressReporter implements PeerMonitor.Subject {
    private final Site site;
    private final StallDetector stalls;
    private final ReadGrant grant;
    private final BooleanSupplier isRestoring;
    private final Runnable onPeersChanged;

    public ProgressReporter(
            Site site, StallDetector stalls, ReadGrant grant, BooleanSupplier isRestoring, Runnable onPeersChanged) {
        this.isRestoring = isRestoring;
        this.site = site;
        this.stalls = stalls;
        this.grant = grant;
        this.onPeersChanged = onPeersChanged;
    }

    @Override
    public List<PollFrame.CommandId> questions() {
        return idsOf(Stream.concat(undecided(), stalls.stalled()));
    }

    @Override
    public PollFrame.Report answer(List<PollFrame.CommandId> questions) {
        return new PollFrame.Report(
                site.instance(),
                site.environment().wallMillis(),
                grant.ticket(),
                questions.stream().map(this::stateOf).toList(),
                idsOf(undecided()));
    }

    @Override
    public void peersChanged() {
        onPeersChanged.run();
    }

    private Stream<CommandTask> undecided() {
        return site.dispatcher().held().stream().filter(task -> site.aborts().isUndecided(task.id()));
    }

    private PollFrame.State stateOf(PollFrame.CommandId command) {
        CommandTask task = site.dispatcher().findUnfinished(command.id());
        PollFrame.State state = task != null
                ? task.state()
                : command.place() < site.sessions().places() ? PollFrame.State.FINISHED : PollFrame.State.PENDING;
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
