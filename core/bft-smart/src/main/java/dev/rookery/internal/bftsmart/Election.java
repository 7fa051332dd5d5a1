package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.RegencyStatus;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import dev.rookery.internal.bftsmart.PeerMessage.StopData;
import dev.rookery.internal.bftsmart.PeerMessage.Sync;
import dev.rookery.internal.consensus.EngineListener;
import java.util.HashMap;
import java.util.Map;

/**
 * Decides when a member starts the library's leader change, and completes that change despite lost messages.
 *
 * <p>In crash mode one STOP deposes a leader. So a member at first only announces that it suspects the leader, and
 * sends STOP when a quorum does: a replica that was paused or cut off cannot depose a leader alone. Suspicion depends
 * only on heartbeats, never on how fast entries are decided. A leader whose host is unfit ends its own regency, if a
 * peer is fit.
 */
final class Election {
    private static final int MAX_DOUBLINGS = 3;
    /** If no fit peer could open a regency, an unfit replica leads for this long before it resigns again. */
    private static final int RESIGNATION_PAUSE_TICKS = EngineLimits.TICKS_PER_TIMEOUT << MAX_DOUBLINGS;

    private final PeerStatuses peers;
    private final ModSmart consensus;
    private final DecisionLog log;
    private final Map<Integer, StopData> reports = new HashMap<>();
    private int regency;
    private int leaderlessTicks;
    private int failedRegencies;
    private boolean fit = true;
    private int ticksUntilResignation;

    Election(PeerStatuses peers, ModSmart consensus, DecisionLog log) {
        this.peers = peers;
        this.consensus = consensus;
        this.log = log;
    }

    /** The leader, if it is known to have a quorum. */
    int leader() {
        if (!consensus.synced()) {
            return EngineListener.NO_LEADER;
        }
        int current = consensus.regency();
        Status leader = peers.get(consensus.leader());
        boolean leading = consensus.leads()
                ? !log.needsSnapshot() && peers.quorumWith(peer -> peer.regency() == current)
                : leader != null
                        && leader.regencyStatus().leading()
                        && leader.regencyStatus().regency() == current;
        return leading ? consensus.leader() : EngineListener.NO_LEADER;
    }

    boolean fit() {
        return fit;
    }

    void setFit(boolean fit) {
        this.fit = fit;
    }

    boolean suspectsLeader() {
        return leaderGone() || hasTimedOut();
    }

    /** The leader's link has broken or timed out, or the leader has restarted and lost its state. */
    private boolean leaderGone() {
        Status leader = peers.get(consensus.leader());
        return consensus.leader() != peers.self
                && (leader == null || !leader.regencyStatus().member());
    }

    /** Each regency that times out doubles the timeout of the next, in case the group is merely slow. */
    private boolean hasTimedOut() {
        return leaderlessTicks > EngineLimits.TICKS_PER_TIMEOUT << failedRegencies;
    }

    void tick() {
        if (leader() == EngineListener.NO_LEADER && !hasTimedOut()) {
            leaderlessTicks++;
        }
        if (leader() == peers.self && ticksUntilResignation > 0) {
            ticksUntilResignation--;
        }
    }

    void receive(int peer, StopData report) {
        reports.put(peer, report);
    }

    /** A replica that is behind the leader or ahead of it, or may not vote, ignores the SYNC, and follows the leader's next status. */
    void receive(int peer, Sync sync) {
        Status leader = peers.get(peer);
        if (leader != null && leader.progress().last() == consensus.last() && !log.needsSnapshot()) {
            consensus.receive(peer, sync);
        }
    }

    void lost(int peer) {
        reports.remove(peer);
    }

    void update() {
        peers.all().forEach((peer, status) -> applyPeerStatus(peer, status.regencyStatus()));
        resetTimeout();
        int current = consensus.regency();
        if (consensus.nextRegency() == current
                && suspectsLeader()
                && peers.quorumWith(peer -> peer.suspectsLeader() && peer.regency() == current)) {
            consensus.stop();
            resetTimeout();
        }
        resignIfUnfit();
        reports.entrySet().removeIf(report -> consumeReport(report.getKey(), report.getValue()));
    }

    /**
     * Leadership rotates, so each unfit replica that comes before a fit one resigns too, without opening its regency.
     */
    private void resignIfUnfit() {
        int current = consensus.regency();
        Status leader = peers.get(leader());
        if (fit || (leader != null && leader.regencyStatus().fit())) {
            ticksUntilResignation = 0;
        } else if (consensus.leader() == peers.self
                && consensus.nextRegency() == current
                && ticksUntilResignation == 0
                && peers.quorumWith(peer -> peer.regency() == current)
                && peers.all().values().stream()
                        .anyMatch(peer -> peer.regencyStatus().member()
                                && peer.regencyStatus().fit())) {
            ticksUntilResignation = RESIGNATION_PAUSE_TICKS;
            consensus.stop();
            resetTimeout();
        }
    }

    private void applyPeerStatus(int peer, RegencyStatus peerStatus) {
        if (!peerStatus.member()) {
            return;
        }
        boolean news = peerStatus.regency() > consensus.regency()
                || (peerStatus.regency() == consensus.regency() && !consensus.synced());
        if (news && peerStatus.synced() && peerStatus.regency() % peers.size == peer) {
            consensus.follow(peerStatus.regency());
        }
        if (peerStatus.nextRegency() > consensus.regency()) {
            consensus.receiveStop(peer, peerStatus.nextRegency());
        }
    }

    private void resetTimeout() {
        if (regency != consensus.regency()) {
            regency = consensus.regency();
            failedRegencies = Math.min(failedRegencies + (hasTimedOut() ? 1 : 0), MAX_DOUBLINGS);
            leaderlessTicks = 0;
        }
        if (leader() != EngineListener.NO_LEADER) {
            failedRegencies = 0;
            leaderlessTicks = 0;
        }
    }

    /**
     * Processes or discards a report. Returns false if the report must wait for its regency, or for this replica to
     * catch up with its sender.
     */
    private boolean consumeReport(int peer, StopData report) {
        if (report.regency() != consensus.regency() || !consensus.collecting()) {
            return report.regency() <= consensus.regency();
        }
        if (!hasDecisionsOf(peer) || log.needsSnapshot()) {
            return false;
        }
        consensus.receive(peer, report);
        return true;
    }

    /** A status precedes each leader change message, so it covers the decisions that the message names. */
    private boolean hasDecisionsOf(int peer) {
        Status status = peers.get(peer);
        return status != null && status.progress().last() <= consensus.last();
    }
}
