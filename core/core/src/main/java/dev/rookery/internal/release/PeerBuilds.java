package dev.rookery.internal.release;

import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.PollFrame.Readiness;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the other replicas' latest answers say about their builds. For the event loop only. */
final class PeerBuilds {
    /** A member that is silent for this many leader timeouts is not just being restarted. */
    private static final int GONE_TIMEOUTS = 60;

    /** A release has two sets of settings at a time, so this many show that some setting differs by node. */
    private static final int SETTINGS_BY_NODE = 3;

    private final long own;
    private final ActiveBuild active;
    private final PeerMonitor peers;

    /** Whether a majority has been seen to have this replica's settings, which therefore do not differ by node. It covers the time before an activation can log that. */
    private boolean hasSeenMajorityWithOwnSettings;

    PeerBuilds(long own, ActiveBuild active, PeerMonitor peers) {
        this.own = own;
        this.active = active;
        this.peers = peers;
    }

    /** Whether effects should be logged. They still are while a standby restarts, so that it needs no repair. */
    boolean needEffects() {
        return haveOtherBuild() || (active.logsEffects() && !peers.hasHeardAllOrWaited(GONE_TIMEOUTS));
    }

    boolean haveOtherBuild() {
        return reports().anyMatch(report -> !isLikeOwn(report));
    }

    /** Whether a peer has the active build and a confirmed state, so that it can log effects, and is not stopping. */
    boolean haveActiveBuild() {
        return reports()
                .anyMatch(report -> active.includes(report.build())
                        && report.confirmed()
                        && readiness(report) != Readiness.STOPPING);
    }

    /** Whether no peer has the active build, even after the silent ones have had time to answer. */
    boolean lackActiveBuild() {
        return !haveActiveBuild() && peers.hasHeardAllOrWaited(1);
    }

    /** Whether this replica and the peers of its build are a majority. */
    boolean giveMajority() {
        return 1 + reports().filter(this::isLikeOwn).count() >= peers.majority();
    }

    /**
     * The build that this replica would activate: its own, or its code with any settings if some setting differs by
     * node. Otherwise no two nodes would have one build, and none could replace a leader that has crashed.
     */
    long toActivate() {
        List<Long> ofOwnCode = ofOwnCode();
        hasSeenMajorityWithOwnSettings |= Collections.frequency(ofOwnCode, own) >= peers.majority();
        boolean hasActiveCode = BuildId.haveSameCode(active.id(), own);
        if (hasSeenMajorityWithOwnSettings || (hasActiveCode && active.hasSharedSettings())) {
            return own;
        }
        // Releases that overlap also leave several sets of settings, but seldom one for each node.
        boolean differByNode = (haveNoCommonSettings()
                        && Set.copyOf(ofOwnCode).size() == peers.members().size())
                || (active.id() != ActiveBuild.NONE && BuildId.allowsAnySettings(active.id()));
        return differByNode ? BuildId.withAnySettings(own) : own;
    }

    /** Whether a majority has exactly that build. A single replica shows nothing about what differs by node. */
    boolean shareSettingsOf(long build) {
        return Collections.frequency(ofOwnCode(), build) >= Math.max(2, peers.majority());
    }

    /**
     * Whether the replicas of this code have more sets of settings than a release explains, and none has a majority.
     */
    boolean haveNoCommonSettings() {
        List<Long> ofOwnCode = ofOwnCode();
        return Set.copyOf(ofOwnCode).size() >= SETTINGS_BY_NODE && !hasMajority(ofOwnCode.stream());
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
        return hasMajority(reports()
                .filter(report -> !isLikeOwn(report)
                        && readiness(report).canTakeOver()
                        && report.standing().hasCaughtUp()
                        && report.standing().release() == active.release()
                        && report.standing().finishedCommands() >= finishedCommands)
                .map(report -> group(report.build())));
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

    private List<Long> ofOwnCode() {
        return Stream.concat(Stream.of(own), reports().map(PollFrame.Report::build))
                .filter(build -> BuildId.haveSameCode(build, own))
                .toList();
    }

    private boolean isLikeOwn(PollFrame.Report report) {
        return group(report.build()) == group(own);
    }

    /** Settings tell two nodes apart only if they have the active code, and the active build names its settings. */
    private long group(long build) {
        return BuildId.haveSameCode(build, active.id()) && !BuildId.allowsAnySettings(active.id())
                ? build
                : BuildId.withAnySettings(build);
    }

    private boolean hasMajority(Stream<Long> builds) {
        return builds.collect(Collectors.groupingBy(build -> build, Collectors.counting())).values().stream()
                .anyMatch(count -> count >= peers.majority());
    }

    private static Readiness readiness(PollFrame.Report report) {
        return report.standing().readiness();
    }

    private Stream<PollFrame.Report> reports() {
        return peers.answers().stream().map(PeerMonitor.Answer::report);
    }
}
