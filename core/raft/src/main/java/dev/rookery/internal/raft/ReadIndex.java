package dev.rookery.internal.raft;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;

/**
 * A leader's read index (section 6.4 of Ongaro's thesis, "Consensus: Bridging Theory and Practice"): its commit index,
 * once a majority has answered a message sent after the read began. Ratis's own read index skips that round while the
 * commit index has not moved, which is exactly the state of a deposed leader that is isolated from its peers.
 * Thread-safe.
 */
final class ReadIndex {
    private static final class Round {
        final long startNanos = System.nanoTime();
        final Map<LogAppender, Long> firstCallIds = new HashMap<>();
        final Set<RaftPeerId> heard = new HashSet<>();
        final CompletableFuture<Long> confirmed = new CompletableFuture<>();
        final long term;
        final long index;
        final RaftConfiguration members;

        Round(long term, RaftServer.Division leader) {
            this.term = term;
            this.index = leader.getRaftLog().getLastCommittedIndex();
            this.members = leader.getRaftConf();
            heard.add(leader.getId());
        }

        boolean isConfirmed() {
            Collection<RaftPeer> before = members.getPreviousPeers();
            return hasMajority(members.getCurrentPeers()) && (before.isEmpty() || hasMajority(before));
        }

        private boolean hasMajority(Collection<RaftPeer> peers) {
            return peers.stream().filter(peer -> heard.contains(peer.getId())).count() > peers.size() / 2;
        }
    }

    /** Each replica asks for one read index at a time. */
    private static final int MAX_ROUNDS = 256;

    private final long timeoutNanos;
    private final Map<RaftPeerId, PipelinedAppender> appenders = new HashMap<>();
    private final List<Round> rounds = new ArrayList<>();

    ReadIndex(Duration timeout) {
        timeoutNanos = timeout.toNanos();
    }

    synchronized void appenderMade(PipelinedAppender appender) {
        appenders.keySet().removeIf(id -> appender.getServer().getRaftConf().getPeer(id) == null);
        appenders.put(appender.getFollowerId(), appender);
    }

    /** Confirms a read index. The heartbeats also bring the followers that commit index. */
    CompletableFuture<Long> confirm(RaftServer.Division leader) {
        // Read the term first: if the term then changes, no reply matches the round.
        long term = leader.getInfo().getCurrentTerm();
        if (!leader.getInfo().isLeaderReady()) {
            return CompletableFuture.failedFuture(new IOException("This replica is not the leader."));
        }
        Round round = new Round(term, leader);
        if (round.isConfirmed()) {
            return CompletableFuture.completedFuture(round.index);
        }
        synchronized (this) {
            if (rounds.size() >= MAX_ROUNDS) {
                return CompletableFuture.failedFuture(new IOException("Too many reads are waiting for a read index."));
            }
            rounds.add(round);
            appenders.values().forEach(appender -> round.firstCallIds.put(appender, appender.getCallId()));
        }
        round.firstCallIds.keySet().forEach(LogAppender::triggerHeartbeat);
        return round.confirmed;
    }

    /** The follower has answered that call as a follower of that term. */
    void replied(LogAppender appender, long callId, long term) {
        List<Round> confirmed;
        synchronized (this) {
            if (rounds.isEmpty()) {
                return;
            }
            for (Round round : rounds) {
                if (term == round.term && callId >= round.firstCallIds.getOrDefault(appender, Long.MAX_VALUE)) {
                    round.heard.add(appender.getFollowerId());
                }
            }
            confirmed = rounds.stream().filter(Round::isConfirmed).toList();
            rounds.removeAll(confirmed);
        }
        confirmed.forEach(round -> round.confirmed.complete(round.index));
    }

    /** Whether a majority has answered that leader within this time. */
    synchronized boolean hearsAMajority(RaftServer.Division leader, Duration time) {
        Round round = new Round(0, leader);
        appenders.forEach((follower, appender) -> {
            if (appender.getFollower().getLastRpcResponseTime().elapsedTimeMs() <= time.toMillis()) {
                round.heard.add(follower);
            }
        });
        return round.isConfirmed();
    }

    /** The followers that this replica replicates its log to, while it is the leader. */
    synchronized List<FollowerInfo> followers() {
        return appenders.values().stream()
                .filter(LogAppender::isRunning)
                .map(LogAppender::getFollower)
                .toList();
    }

    /** The appenders of the latest term in which this replica led. */
    synchronized List<PipelinedAppender> appenders() {
        return List.copyOf(appenders.values());
    }

    /** Fails the rounds that have timed out. */
    void tick() {
        List<Round> late;
        synchronized (this) {
            late = rounds.stream()
                    .filter(round -> System.nanoTime() - round.startNanos > timeoutNanos)
                    .toList();
            rounds.removeAll(late);
        }
        late.forEach(round -> round.confirmed.completeExceptionally(
                new IOException("No majority confirmed the read index in time.")));
    }
}
