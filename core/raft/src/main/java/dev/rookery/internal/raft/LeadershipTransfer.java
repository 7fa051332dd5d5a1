package dev.rookery.internal.raft;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/**
 * Transfers the leadership away from a leader that is unfit to lead (section 3.10 of Ongaro's thesis, "Consensus:
 * Bridging Theory and Practice"). The leader asks each follower that has fsynced the whole log to start an election. An
 * unfit follower declines, so the leader stays if no replica can do better.
 *
 * <p>Ratis's own transfer needs a leader that has applied its first entry, which a blocked host prevents, and drops all
 * proposals until its timeout if the follower declines. This transfer only delays proposals.
 */
final class LeadershipTransfer {
    private static final long POLL_MILLIS = 2;

    private final RaftServer.Division division;
    private final Supplier<List<FollowerInfo>> followers;
    private final BooleanSupplier fit;
    private final Proposer proposer;
    private final Duration timeout;
    private long nextAttemptNanos = System.nanoTime();
    /** An attempt does not wait for a follower that still lacks the entry at this index. */
    private long committedAtLastAttempt = RaftLog.INVALID_LOG_INDEX;

    LeadershipTransfer(
            RaftServer.Division division,
            Supplier<List<FollowerInfo>> followers,
            BooleanSupplier fit,
            Proposer proposer,
            Duration leaderTimeout) {
        this.proposer = proposer;
        this.division = division;
        this.followers = followers;
        this.fit = fit;
        this.timeout = leaderTimeout.dividedBy(2);
    }

    /** Ends this replica's term as leader, with no successor named. */
    @SuppressWarnings("FutureReturnValueIgnored") // The step-down fails only if the term is over already.
    static void stepDown(RaftServer.Division leader) {
        try {
            leader.getRaftServer()
                    .transferLeadershipAsync(new TransferLeadershipRequest(
                            ClientId.randomId(),
                            leader.getId(),
                            leader.getMemberId().getGroupId(),
                            0,
                            null,
                            leader.properties().maxRpcTimeoutMs()));
        } catch (IOException closed) {
            // A closed server leads no more.
        }
    }

    /** Makes an attempt, if one is due. */
    void tick() throws InterruptedException {
        if (isWanted() && System.nanoTime() - nextAttemptNanos >= 0) {
            proposer.pause();
            try {
                attempt();
            } finally {
                proposer.resume();
            }
            committedAtLastAttempt = division.getRaftLog().getLastCommittedIndex();
            nextAttemptNanos = System.nanoTime() + timeout.toNanos();
        }
    }

    private boolean isWanted() {
        return !fit.getAsBoolean()
                && division.getInfo().isLeader()
                && division.getInfo().isAlive();
    }

    private void attempt() throws InterruptedException {
        TermIndex last = lastEntry();
        if (last == null) {
            return;
        }
        List<FollowerInfo> candidates = new ArrayList<>(followers.get());
        candidates.removeIf(follower -> follower.getMatchIndex() < committedAtLastAttempt
                || follower.getLastRpcResponseTime().elapsedTimeMs() > 2 * timeout.toMillis()
                || division.getRaftConf().getPeer(follower.getId()) == null);
        boolean accepted = false;
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        // Keep blocking proposals after a follower has accepted, since a further entry would make it lose the election.
        while (isWanted() && (accepted || !candidates.isEmpty()) && System.nanoTime() - deadlineNanos < 0) {
            Optional<FollowerInfo> next = candidates.stream()
                    .filter(follower -> follower.getMatchIndex() >= last.getIndex())
                    .findFirst();
            if (!accepted && next.isPresent()) {
                candidates.remove(next.get());
                accepted = askToStartElection(next.get(), last);
                deadlineNanos = System.nanoTime() + timeout.toNanos();
            } else {
                Thread.sleep(POLL_MILLIS);
            }
        }
    }

    /** Null if the log is empty, or has been closed meanwhile. */
    private @Nullable TermIndex lastEntry() {
        try {
            return division.getRaftLog().getLastEntryTermIndex();
        } catch (IllegalStateException closed) {
            return null;
        }
    }

    private boolean askToStartElection(FollowerInfo follower, TermIndex last) {
        try {
            return division.getRaftServer()
                    .getServerRpc()
                    .startLeaderElection(StartLeaderElectionRequestProto.newBuilder()
                            .setServerRequest(RatisPeers.header(division.getMemberId(), follower.getId()))
                            .setLeaderLastEntry(last.toProto())
                            .build())
                    .getServerReply()
                    .getSuccess();
        } catch (IOException unreachable) {
            return false;
        }
    }
}
