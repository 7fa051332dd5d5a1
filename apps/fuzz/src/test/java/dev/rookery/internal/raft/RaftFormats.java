package dev.rookery.internal.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.ReadIndexReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.proto.RaftProtos.TermIndexProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Lends this package's parsers to the fuzz targets. An input is one frame, without its length. */
public final class RaftFormats {
    private static final RaftPeerId CALLER = RatisPeers.id(0, 7);
    private static final RaftPeerId CALLEE = RatisPeers.id(1, -7);

    /** A reply's type follows from its call, so the call's number picks one of these. */
    private static final List<MessageLite> REPLIES = List.of(
            AppendEntriesReplyProto.newBuilder().setTerm(1).setNextIndex(2).build(),
            RequestVoteReplyProto.newBuilder().setTerm(1).build(),
            InstallSnapshotReplyProto.newBuilder().setSnapshotIndex(1).build(),
            StartLeaderElectionReplyProto.getDefaultInstance(),
            ReadIndexReplyProto.newBuilder().setReadIndex(1).build());

    private RaftFormats() {}

    /** What the callee accepts is exactly what that caller would send to it. */
    public static FuzzedParser<?> callersHellos() {
        RaftHello callee = helloOf(CALLEE);
        record Accepted(ByteSlice frame, RaftPeerId caller) {}
        return new FuzzedParser<>(
                "caller's hello",
                List.of(ProtocolException.class),
                frame -> new Accepted(frame, callee.checkCaller(null, buffer(frame))),
                accepted -> FuzzedParser.same(accepted.frame(), hello(accepted.caller(), CALLEE)),
                List.of(hello(CALLER, CALLEE)));
    }

    /** The caller accepts only the member that it has dialled, and ignores the recipient, which comes last. */
    public static FuzzedParser<?> calleesHellos() {
        RaftHello caller = helloOf(CALLER);
        ByteSlice valid = hello(CALLEE, CALLEE);
        int recipientBytes = Integer.BYTES + Long.BYTES;
        return new FuzzedParser<>(
                "callee's hello",
                List.of(ProtocolException.class),
                frame -> {
                    caller.checkCallee(null, buffer(frame), CALLEE);
                    return buffer(frame);
                },
                frame -> assertThat(frame.limit(frame.limit() - recipientBytes))
                        .isEqualTo(buffer(valid).limit(RaftHello.BYTES - recipientBytes)),
                List.of(valid));
    }

    /** Requests, replies and errors. */
    public static FuzzedParser<?> calls() {
        return new FuzzedParser<>(
                "call",
                List.of(ProtocolException.class),
                RaftFormats::read,
                body -> {
                    if (body instanceof MessageLite message) {
                        assertThat(message.getParserForType().parseFrom(message.toByteArray()))
                                .isEqualTo(message);
                    }
                },
                callSeeds());
    }

    /** Parses what {@link RaftRequestHandler} or {@link RpcClient} would. */
    private static Object read(ByteSlice input) throws ProtocolException {
        RpcFrame frame = RpcFrame.read(buffer(input));
        return switch (frame.kind()) {
            case REPLY ->
                frame.parse(
                        REPLIES.get(Math.floorMod(frame.call(), REPLIES.size())).getParserForType());
            case ERROR -> frame.error();
            case APPEND_ENTRIES -> frame.parse(AppendEntriesRequestProto.parser());
            case REQUEST_VOTE -> frame.parse(RequestVoteRequestProto.parser());
            case INSTALL_SNAPSHOT -> frame.parse(InstallSnapshotRequestProto.parser());
            case START_ELECTION -> frame.parse(StartLeaderElectionRequestProto.parser());
            case READ_INDEX -> frame.call();
        };
    }

    private static List<ByteSlice> callSeeds() {
        RaftRpcRequestProto header = RaftRpcRequestProto.newBuilder()
                .setRequestorId(CALLER.toByteString())
                .setReplyId(CALLEE.toByteString())
                .build();
        TermIndexProto last = TermIndexProto.newBuilder().setTerm(1).setIndex(2).build();
        LogEntryProto entry = LogEntryProto.newBuilder()
                .setTerm(1)
                .setIndex(3)
                .setStateMachineLogEntry(
                        StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFromUtf8("batch")))
                .build();
        List<ByteSlice> seeds = new ArrayList<>(List.of(
                frame(
                        RpcFrame.Kind.APPEND_ENTRIES,
                        1,
                        AppendEntriesRequestProto.newBuilder()
                                .setServerRequest(header)
                                .setPreviousLog(last)
                                .addEntries(entry)
                                .build()
                                .toByteArray()),
                frame(
                        RpcFrame.Kind.REQUEST_VOTE,
                        2,
                        RequestVoteRequestProto.newBuilder()
                                .setServerRequest(header)
                                .setCandidateLastEntry(last)
                                .build()
                                .toByteArray()),
                frame(
                        RpcFrame.Kind.INSTALL_SNAPSHOT,
                        3,
                        InstallSnapshotRequestProto.newBuilder()
                                .setServerRequest(header)
                                .setLastRaftConfigurationLogEntryProto(entry)
                                .build()
                                .toByteArray()),
                frame(
                        RpcFrame.Kind.START_ELECTION,
                        4,
                        StartLeaderElectionRequestProto.newBuilder()
                                .setServerRequest(header)
                                .setLeaderLastEntry(last)
                                .build()
                                .toByteArray()),
                frame(RpcFrame.Kind.READ_INDEX, 5, new byte[0]),
                frame(RpcFrame.Kind.ERROR, 6, "No leader.".getBytes(UTF_8))));
        for (int call = 0; call < REPLIES.size(); call++) {
            seeds.add(frame(RpcFrame.Kind.REPLY, call, REPLIES.get(call).toByteArray()));
        }
        return seeds;
    }

    @SuppressWarnings("EnumOrdinal") // The order of the kinds gives their numbers on the wire.
    private static ByteSlice frame(RpcFrame.Kind kind, long call, byte[] body) {
        return ByteSlice.of(ByteBuffer.allocate(1 + Long.BYTES + body.length)
                .put((byte) kind.ordinal())
                .putLong(call)
                .put(body)
                .array());
    }

    private static ByteSlice hello(RaftPeerId from, RaftPeerId to) {
        byte[] frame = new byte[RaftHello.BYTES];
        helloOf(from).write(ByteBuffer.wrap(frame), to);
        return ByteSlice.of(frame);
    }

    /** Nothing opens the directory or the address. */
    private static RaftHello helloOf(RaftPeerId id) {
        Member self = new Member(RatisPeers.replica(id), RatisPeers.incarnation(id), "127.0.0.1", 1, 2);
        return new RaftHello(new EngineSettings(
                "fuzz",
                self,
                List.of(self),
                1024,
                Duration.ofSeconds(1),
                Path.of("unused"),
                LogPosition.START,
                1024,
                null));
    }

    private static ByteBuffer buffer(ByteSlice input) {
        return ByteBuffer.wrap(input.toArray());
    }
}
