package dev.rookery.internal.raft;

import java.net.ProtocolException;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.ReadIndexReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Passes peers' requests to Ratis, in an order that is safe for it. For the loop's thread only. */
final class RaftRequestHandler {
    private final RaftServer.Division division;
    private final RaftServer server;
    private final RatisStateMachine stateMachine;
    private final ReadIndex readIndex;
    private final AppendSerializer serializer;
    private final AppendEntriesGuard guard;
    private final SnapshotNoticeGuard notices;

    RaftRequestHandler(
            RaftServer.Division division,
            RatisStateMachine stateMachine,
            ReadIndex readIndex,
            AppendSerializer serializer,
            AppendEntriesGuard guard) {
        this.division = division;
        this.server = division.getRaftServer();
        this.stateMachine = stateMachine;
        this.readIndex = readIndex;
        this.serializer = serializer;
        this.guard = guard;
        this.notices = new SnapshotNoticeGuard(division, stateMachine);
    }

    /** Any thread may complete the reply. */
    CompletableFuture<? extends MessageLite> handle(RaftPeerId peer, RpcFrame frame) throws ProtocolException {
        return switch (frame.kind()) {
            case APPEND_ENTRIES -> {
                AppendEntriesRequestProto request = frame.parse(AppendEntriesRequestProto.parser());
                check(peer, request.getServerRequest());
                yield append(request);
            }
            case REQUEST_VOTE -> {
                RequestVoteRequestProto request = frame.parse(RequestVoteRequestProto.parser());
                check(peer, request.getServerRequest());
                yield serializer.runExclusively(
                        () -> stateMachine.integrityMonitor().vote(server, request));
            }
            case INSTALL_SNAPSHOT -> {
                InstallSnapshotRequestProto request = frame.parse(InstallSnapshotRequestProto.parser());
                check(peer, request.getServerRequest());
                yield serializer.runExclusivelyAsync(() -> notices.pass(request));
            }
            case START_ELECTION -> {
                StartLeaderElectionRequestProto request = frame.parse(StartLeaderElectionRequestProto.parser());
                check(peer, request.getServerRequest());
                // The default reply declines.
                yield stateMachine.isFitToLead()
                        ? serializer.runExclusively(() -> server.startLeaderElection(request))
                        : CompletableFuture.completedFuture(StartLeaderElectionReplyProto.getDefaultInstance());
            }
            case READ_INDEX ->
                readIndex
                        .confirm(division)
                        .thenApply(index -> ReadIndexReplyProto.newBuilder()
                                .setReadIndex(index)
                                .build());
            case REPLY, ERROR -> throw new ProtocolException("a reply in place of a request");
        };
    }

    /** A peer speaks only for itself. Ratis checks the group. */
    private void check(RaftPeerId peer, RaftRpcRequestProto header) throws ProtocolException {
        if (!header.getRequestorId().equals(peer.toByteString())
                || !header.getReplyId().equals(division.getId().toByteString())) {
            throw new ProtocolException("a request between other members than its hello named");
        }
    }

    /** The leader's heartbeats do not wait for its entries, or a slow disk would cause elections. */
    private CompletableFuture<AppendEntriesReplyProto> append(AppendEntriesRequestProto request) {
        CompletableFuture<AppendEntriesReplyProto> heartbeat =
                request.getEntriesCount() == 0 ? guard.passIfRoutine(request) : null;
        return heartbeat != null
                ? heartbeat
                : serializer.append(
                        request.getSerializedSize(), () -> guard.passIfRoutine(request), () -> guard.pass(request));
    }
}
