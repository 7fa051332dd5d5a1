package dev.rookery.internal.release;

import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.PollFrame.Readiness;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the other replicas' latest answers say about their builds. For the event loop only. */
final class PeerBuilds {
    /** A member that is silent for this many leader timeouts is not just being restarted. */
    private static final int GONE_TIMEOUTS = 60;

    private final long own;
    private final ActiveBuild active;
    private final PeerMonitor peers;

    PeerBuilds(long own, ActiveBuild active, PeerMonitor peers) {
        this.own = own;
        this.active = active;
        this.peers = peers;
    }

    /** Whether effects should be logged. They still are while a standby restarts, so that it needs no repair. */
    boolean needEffects() {
        return reports().anyMatch(report -> report.build() != own)
                || (active.logsEffects() && !peers.hasHeardAllOrWaited(GONE_TIMEOUTS));
    }

    /** Whether a peer has the active build and a confirmed state, so that it can log effects, and is not stopping. */
    boolean haveActiveBuild() {
        return reports()
                .anyMatch(report ->
                        report.build() == active.id() && report.confirmed() && readiness(report) != Readiness.STOPPING);
    }

    /** Whether no peer has the active build, even after the silent ones have had time to answer. */
    boolean lackActiveBuild() {
        return !haveActiveBuild() && peers.hasHeardAllOrWaited(1);
    }

    /** Whether this replica and the peers of its build are a majority. */
    boolean giveMajority() {
        return 1 + reports().filter(report -> report.build() == own).count() >= peers.majority();
    }

    boolean formQuorum() {
        return 1 + peers.answers().size() >= peers.majority();
    }

    /** Whether fewer than a majority are up and not stopping. */
    boolean leaveNoQuorum(boolean stopsItself) {
        long staying = reports()
                .filter(report -> readiness(report) != Readiness.STOPPING)
                .count();
        return staying + (stopsItself ? 0 : 1) < peers.majority();
    }

    /** Whether a majority has one other build that could take over, and has finished at least so many commands. */
    boolean haveSuccessorBuild(long finishedCommands) {
        return reports()
                .filter(report -> report.build() != own
                        && readiness(report).canTakeOver()
                        && report.standing().hasCaughtUp()
                        && report.standing().release() == active.release()
                        && report.standing().finishedCommands() >= finishedCommands)
                .collect(Collectors.groupingBy(PollFrame.Report::build, Collectors.counting()))
                .values()
                .stream()
                .anyMatch(count -> count >= peers.majority());
    }

    /** Whether a peer has that readiness in the present release. */
    boolean include(Readiness wanted) {
        return reports()
                .anyMatch(report ->
                        readiness(report) == wanted && report.standing().release() == active.release());
    }

    /** Whether a leader has answered whose release this replica has reached. */
    boolean haveLeaderNotAhead() {
        return reports()
                .anyMatch(
                        report -> report.standing().leads() && report.standing().release() <= active.release());
    }

    /** Whether the leader of the present release has said that it has finished no more than so many commands. */
    boolean haveLeaderWithin(long finishedCommands) {
        return reports()
                .map(PollFrame.Report::standing)
                .anyMatch(peer -> peer.leads()
                        && peer.release() == active.release()
                        && peer.finishedCommands() <= finishedCommands);
    }

    private static Readiness readiness(PollFrame.Report report) {
        return report.standing().readiness();
    }

    private Stream<PollFrame.Report> reports() {
        return peers.answers().stream().map(PeerMonitor.Answer::report);
    }
}
