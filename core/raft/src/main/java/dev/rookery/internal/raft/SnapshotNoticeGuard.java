package dev.rookery.internal.raft;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.RaftServerAsynchronousProtocol;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;

/**
 * Passes a leader's snapshot notification to Ratis only if the log ends before the entry that it names, and so no later
 * than any snapshot that will be fetched. Ratis would keep a longer log, with any entries of a deposed leader, and take
 * it as committed up to the snapshot.
 */
final class SnapshotNoticeGuard {
    private final RaftServer.Division division;
    private final RaftLog log;
    private final RatisStateMachine stateMachine;

    SnapshotNoticeGuard(RaftServer.Division division, RatisStateMachine stateMachine) {
        this.division = division;
        this.log = division.getRaftLog();
        this.stateMachine = stateMachine;
    }

    /**
     * Can block, and no other request may be in flight. The result {@code SUCCESS} says that the log holds the named
     * entry and needs no snapshot. That reply acknowledges nothing.
     */
    CompletableFuture<InstallSnapshotReplyProto> pass(InstallSnapshotRequestProto notice) throws IOException {
        // Ratis adopts the configuration of any snapshot notification, even from a deposed leader.
        if (notice.getLeaderTerm() < division.getInfo().getCurrentTerm()) {
            throw termIsOver(notice);
        }
        TermIndex named = TermIndex.valueOf(notice.getNotification().getFirstAvailableTermIndex());
        TermIndex stored = log.getTermIndex(named.getIndex());
        if (stored == null) {
            return CompletableFuture.completedFuture(division.getRaftServer().installSnapshot(notice));
        }
        if (stateMachine.isRestoring() || stateMachine.hasUnregisteredSnapshot()) {
            throw new IOException("A snapshot is about to replace that entry.");
        }
        if (stored.equals(named) || named.getIndex() <= log.getLastCommittedIndex()) {
            return CompletableFuture.completedFuture(reply(InstallSnapshotResult.SUCCESS));
        }
        // The leader repeats its notification.
        return truncate(notice, named.getIndex()).thenApply(done -> reply(InstallSnapshotResult.IN_PROGRESS));
    }

    /** The entry at that index conflicts with the leader's, so none from there on was acknowledged to that leader. */
    @SuppressWarnings("FutureReturnValueIgnored") // Ratis has changed the term and the role when the call returns.
    private CompletableFuture<Long> truncate(InstallSnapshotRequestProto notice, long index) throws IOException {
        // This replica may still lead an earlier term, which a heartbeat in the leader's name ends.
        ((RaftServerAsynchronousProtocol) division)
                .appendEntriesAsync(AppendEntriesRequestProto.newBuilder()
                        .setServerRequest(notice.getServerRequest())
                        .setLeaderTerm(notice.getLeaderTerm())
                        .setLeaderCommit(RaftLog.INVALID_LOG_INDEX)
                        .setInitializing(true)
                        .build());
        // Ratis changes the term and the role under this lock.
        synchronized (division) {
            if (!division.getInfo().isFollower() || division.getInfo().getCurrentTerm() != notice.getLeaderTerm()) {
                throw termIsOver(notice);
            }
            RatisInternals.forgetConfigurations(division, index);
            return log.truncate(index);
        }
    }

    private static IOException termIsOver(InstallSnapshotRequestProto notice) {
        return new IOException("The term " + notice.getLeaderTerm() + " is over.");
    }

    private static InstallSnapshotReplyProto reply(InstallSnapshotResult result) {
        return InstallSnapshotReplyProto.newBuilder().setResult(result).build();
    }
}
