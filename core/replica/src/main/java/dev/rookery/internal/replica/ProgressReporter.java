package dev.rookery.internal.replica;

import dev.rookery.internal.wire.Poll;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What one copy of a partition asks its peers, and what it answers them. */
final class ProgressReporter implements PeerMonitor.Subject {
    private final Site site;
    private final StallDetector stalls;
    private final ReadGrant grant;
    private final BooleanSupplier isRestoring;
    private final Runnable onPeersChanged;

    ProgressReporter(
            Site site, StallDetector stalls, ReadGrant grant, BooleanSupplier isRestoring, Runnable onPeersChanged) {
        this.isRestoring = isRestoring;
        this.site = site;
        this.stalls = stalls;
        this.grant = grant;
        this.onPeersChanged = onPeersChanged;
    }

    @Override
    public List<Poll.CommandId> questions() {
        return idsOf(Stream.concat(undecided(), stalls.stalled()));
    }

    @Override
    public Poll.Report answer(List<Poll.CommandId> questions) {
        return new Poll.Report(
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

    private Stream<Job> undecided() {
        return site.dispatcher().held().stream().filter(job -> site.aborts().isUndecided(job.id()));
    }

    private Poll.State stateOf(Poll.CommandId command) {
        Job job = site.dispatcher().findUnfinished(command.id());
        Poll.State state = job != null
                ? job.state()
                : command.place() < site.sessions().places() ? Poll.State.FINISHED : Poll.State.PENDING;
        return (state == Poll.State.PENDING || state == Poll.State.WAITING) && isRestoring.getAsBoolean()
                ? Poll.State.RESTORING
                : state;
    }

    private static List<Poll.CommandId> idsOf(Stream<Job> jobs) {
        return jobs.distinct().limit(Poll.MAX_COMMANDS).map(Job::commandId).toList();
    }
}
