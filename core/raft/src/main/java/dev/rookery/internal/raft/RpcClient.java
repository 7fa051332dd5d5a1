package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LinkFailures;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.socket.FrameSocket;
import dev.rookery.internal.socket.SocketLoop;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls to one peer over one connection. A call dials if there is no connection, and looks the peer's name up
 * again. A connection that stays silent is closed, since its peer's host may have vanished. For the loop's thread only.
 */
final class RpcClient {
    private static final int MAX_CALLS = 1024;
    private static final long MAX_REDIAL_NANOS = Duration.ofMillis(100).toNanos();

    /** The minimum timeout for a peer that is silent, and so may only be slow to finish a handshake. */
    private static final long MIN_SILENCE_NANOS = Duration.ofSeconds(10).toNanos();

    private record Call<T>(Parser<T> parser, CompletableFuture<T> reply, boolean expires, long startNanos) {
        void complete(RpcFrame frame) throws ProtocolException {
            if (frame.kind() == RpcFrame.Kind.REPLY) {
                reply.complete(frame.parse(parser));
            } else {
                reply.completeExceptionally(frame.error());
            }
        }
    }

    private final SocketLoop loop;
    private final RaftHello hello;
    private final RaftPeer peer;
    private final long timeoutNanos;
    private final long maxQueuedBytes;

    /** The calls on the current connection, oldest first. */
    private final Map<Long, Call<?>> calls = new LinkedHashMap<>();

    private @Nullable FrameSocket socket;
    private boolean greeted;
    private long nextCall;
    private String failure = "";
    private long redialNanos = System.nanoTime();
    private long usedNanos = redialNanos;
    private boolean awaitsAnswer;
    private long awaitsSinceNanos;
    private long unsentBytesAtTick;

    RpcClient(SocketLoop loop, RaftHello hello, RaftPeer peer, EngineSettings settings) {
        this.loop = loop;
        this.hello = hello;
        this.peer = peer;
        this.timeoutNanos = settings.leaderTimeout().toNanos();
        this.maxQueuedBytes = 2 * RatisProperties.maxProposedBytes(settings);
    }

    /**
     * Sends a request at once. The future fails when the connection does, perhaps before this method returns.
     *
     * @param expires whether the call also fails after the leader timeout
     */
    <T> CompletableFuture<T> call(RpcFrame.Kind kind, MessageLite request, Parser<T> parser, boolean expires) {
        connect();
        FrameSocket open = socket;
        if (open == null) {
            return CompletableFuture.failedFuture(new IOException(failure));
        }
        if (calls.size() >= MAX_CALLS || (greeted && open.queuedBytes() > maxQueuedBytes)) {
            return CompletableFuture.failedFuture(new IOException("Too many calls are waiting for that peer."));
        }
        Call<T> call = new Call<>(parser, new CompletableFuture<>(), expires, usedNanos);
        calls.put(nextCall, call);
        expectAnswer();
        RpcFrame.write(open, kind, nextCall++, request);
        open.flush();
        return call.reply();
    }

    /** Dials, unless there is a connection or one has just failed. */
    void connect() {
        usedNanos = System.nanoTime();
        if (socket == null && usedNanos - redialNanos >= 0) {
            Member member = RatisPeers.member(peer);
            FrameSocket dialled = loop.dial(member.host(), member.enginePort(), hello.tls(true), Replies::new);
            socket = dialled;
            expectAnswer();
            hello.send(dialled, peer.getId());
        }
    }

    /** Why the peer cannot be reached, or the empty string. */
    String failure() {
        return failure;
    }

    boolean isIdleFor(long nanos) {
        return System.nanoTime() - usedNanos > nanos;
    }

    /** Fails the calls that have expired, and closes a silent connection. A peer that takes bytes is not silent. */
    void tick(long nowNanos) {
        long unsentBytes = socket == null ? 0 : socket.unsentBytes();
        if (unsentBytes < unsentBytesAtTick) {
            awaitsSinceNanos = nowNanos;
        }
        unsentBytesAtTick = unsentBytes;
        long silentNanos = awaitsAnswer ? nowNanos - awaitsSinceNanos : 0;
        if (silentNanos > Math.max(MIN_SILENCE_NANOS, 4 * timeoutNanos)) {
            disconnect(LinkFailures.SILENT);
        } else if (silentNanos > timeoutNanos) {
            failure = LinkFailures.SILENT;
        }
        List<Call<?>> expired = new ArrayList<>(0);
        calls.values()
                .removeIf(call -> call.expires() && nowNanos - call.startNanos() > timeoutNanos && expired.add(call));
        fail(expired, "The peer did not answer in time.");
    }

    void disconnect(String cause) {
        if (socket != null) {
            socket.close();
        }
        socket = null;
        greeted = false;
        awaitsAnswer = false;
        failure = cause;
        redialNanos = System.nanoTime() + Math.min(MAX_REDIAL_NANOS, timeoutNanos / 20);
        failCalls(cause);
    }

    /** Any thread may call this once the loop has ended. */
    void failCalls(String cause) {
        List<Call<?>> lost = List.copyOf(calls.values());
        calls.clear();
        fail(lost, cause);
    }

    private static void fail(List<Call<?>> failed, String cause) {
        failed.forEach(call -> call.reply().completeExceptionally(new IOException(cause)));
    }

    private void expectAnswer() {
        if (!awaitsAnswer) {
            awaitsAnswer = true;
            awaitsSinceNanos = usedNanos;
        }
    }

    private final class Replies implements FrameSocket.Listener {
        private final FrameSocket from;

        Replies(FrameSocket from) {
            this.from = from;
        }

        @Override
        public void received(ByteBuffer frame) {
            try {
                if (greeted) {
                    complete(RpcFrame.read(frame));
                } else {
                    hello.checkCallee(from.peerCertificate(), frame, peer.getId());
                    from.allowFrames(RpcFrame.MAX_REPLY_BYTES);
                    greeted = true;
                }
                failure = "";
                awaitsAnswer = !calls.isEmpty();
                awaitsSinceNanos = System.nanoTime();
            } catch (ProtocolException e) {
                if (greeted) {
                    from.refuseMalformed(String.valueOf(e.getMessage()));
                } else {
                    from.refuse(String.valueOf(e.getMessage()));
                }
            }
        }

        /** A call whose reply is malformed stays in the table, and fails with the connection. */
        private void complete(RpcFrame frame) throws ProtocolException {
            Call<?> call = calls.get(frame.call());
            if (call != null) {
                call.complete(frame);
                calls.remove(frame.call());
            }
        }

        @Override
        public void broken(String cause) {
            disconnect(cause);
        }
    }
}
