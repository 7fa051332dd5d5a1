package dev.rookery.internal.raft;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.ProtoUtils;

/** Passes a leader's AppendEntries request to Ratis, and rewrites the two kinds of request that Ratis mishandles. */
final class AppendEntriesGuard {
    private AppendEntriesGuard() {}

    static CompletableFuture<AppendEntriesReplyProto> pass(RaftServer server, AppendEntriesRequestProto request)
            throws IOException {
        RaftServer.Division division = server.getDivision(
                ProtoUtils.toRaftGroupId(request.getServerRequest().getRaftGroupId()));
        if (request.getEntriesCount() == 0) {
            // Unless the log holds the heartbeat's previous entry, hide the commit index: Ratis could otherwise commit
            // a deposed leader's entry at that index.
            boolean matches = request.hasPreviousLog() && holds(division, TermIndex.valueOf(request.getPreviousLog()));
            return server.appendEntriesAsync(
                    matches
                            ? request
                            : request.toBuilder()
                                    .setLeaderCommit(RaftLog.INVALID_LOG_INDEX)
                                    .build());
        }
        TermIndex last = TermIndex.valueOf(request.getEntries(request.getEntriesCount() - 1));
        // A retransmitted entry makes Ratis forget the configuration of a later entry, so pass it as a heartbeat.
        return division.getRaftConf().getLogEntryIndex() > last.getIndex() && holds(division, last)
                ? asHeartbeat(server, request, last)
                : server.appendEntriesAsync(request);
    }

    private static boolean holds(RaftServer.Division division, TermIndex entry) {
        return division.getRaftLog().isOpened() && division.getRaftLog().contains(entry);
    }

    private static CompletableFuture<AppendEntriesReplyProto> asHeartbeat(
            RaftServer server, AppendEntriesRequestProto repeat, TermIndex last) throws IOException {
        return server.appendEntriesAsync(repeat.toBuilder()
                        .clearEntries()
                        .setPreviousLog(last.toProto())
                        .build())
                .thenApply(reply -> {
                    AppendEntriesReplyProto.Builder answer = reply.toBuilder().setIsHearbeat(false);
                    if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS) {
                        answer.setMatchIndex(last.getIndex()).setNextIndex(last.getIndex() + 1);
                    }
                    return answer.build();
                });
    }
}
