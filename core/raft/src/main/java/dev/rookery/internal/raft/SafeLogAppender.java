package dev.rookery.internal.raft;

import java.io.IOException;
import java.util.concurrent.locks.Lock;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a leader's log to one follower. Ratis's appender throws if the log is purged while it reads, or if the leader's
 * log starts exactly where the follower's log ends. That follower then receives nothing for the rest of the term.
 */
final class SafeLogAppender extends GrpcLogAppender {
    private static final Logger OWN_LOG = LoggerFactory.getLogger(SafeLogAppender.class);

    private final Lock compactionReadLock;
    private final WithheldEntries withheld;

    /** The log is not purged while the given lock is held. */
    SafeLogAppender(
            RaftServer.Division server,
            LeaderState leader,
            FollowerInfo follower,
            Lock compactionReadLock,
            WithheldEntries withheld) {
        super(server, leader, follower);
        this.compactionReadLock = compactionReadLock;
        this.withheld = withheld;
    }

    @Override
    public RaftLog getRaftLog() {
        return withheld.visiblePart(
                getServer().getRaftLog(),
                getFollower().getNextIndex(),
                getServer().getStateMachine().getLatestSnapshot());
    }

    @Override
    public @Nullable AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat)
            throws RaftLogIOException {
        compactionReadLock.lock();
        try {
            long next = getFollower().getNextIndex();
            long start = getRaftLog().getStartIndex();
            // A request carries the term of the entry before its first entry.
            boolean lacksTerm = next == start && next > 0 && !endsASnapshot(next - 1);
            if (lacksTerm) {
                // A next index before the log's start makes Ratis tell the follower to fetch a snapshot.
                getFollower().setNextIndex(next - 1);
            }
            return super.newAppendEntriesRequest(callId, heartbeat || lacksTerm || next < start);
        } finally {
            compactionReadLock.unlock();
        }
    }

    /** If the appender fails anyway, the leader steps down, so that a new term gives the follower a new appender. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The step-down fails only if the term is over already.
    public void run() throws IOException {
        try {
            super.run();
        } catch (IOException | RuntimeException e) {
            if (isRunning()) {
                OWN_LOG.warn("{} cannot send its log, and steps down", this, e);
                RaftServer.Division leader = getServer();
                leader.getRaftServer()
                        .transferLeadershipAsync(new TransferLeadershipRequest(
                                ClientId.randomId(),
                                leader.getId(),
                                leader.getMemberId().getGroupId(),
                                0,
                                null,
                                leader.properties().maxRpcTimeoutMs()));
            }
            throw e;
        }
    }

    private boolean endsASnapshot(long index) {
        SnapshotInfo own = getServer().getStateMachine().getLatestSnapshot();
        return getFollower().getSnapshotIndex() == index || (own != null && own.getIndex() == index);
    }
}
