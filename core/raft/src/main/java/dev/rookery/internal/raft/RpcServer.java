package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LinkFailures;
import dev.rookery.internal.socket.FrameSocket;
import dev.rookery.internal.socket.SocketLoop;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.jspecify.annotations.Nullable;

/** Accepts peers' connections on the engine's port, and sends the replies to their requests. Runs on the loop. */
final class RpcServer {
    private static final int MAX_UNIDENTIFIED = 32;

    /** A peer has two connections. Those of hosts that have vanished stay until newer ones replace them. */
    private static final int MAX_IDENTIFIED = 128;

    private static final int MAX_QUEUED_REPLY_BYTES = 1 << 20;

    private final SocketLoop loop;
    private final RaftHello hello;
    private final RaftRequestHandler handler;
    private final int maxRequestBytes;
    private final List<Caller> unidentified = new ArrayList<>();
    private final List<Caller> identified = new ArrayList<>();
    private long requests;

    private RpcServer(SocketLoop loop, RaftHello hello, RaftRequestHandler handler, int maxRequestBytes) {
        this.loop = loop;
        this.hello = hello;
        this.handler = handler;
        this.maxRequestBytes = maxRequestBytes;
    }

    /** Serves until the loop closes. Not for the loop's thread. */
    static void listen(SocketLoop loop, EngineSettings settings, RaftRequestHandler handler) throws BindException {
        RaftHello hello = new RaftHello(settings);
        RpcServer server = new RpcServer(loop, hello, handler, RatisProperties.maxRequestBytes(settings));
        SocketLoop.Endpoint endpoint = new SocketLoop.Endpoint(loop, hello.tls(false), server::accept);
        loop.bind(new InetSocketAddress(settings.self().host(), settings.self().enginePort()), () -> endpoint);
    }

    private Caller accept(FrameSocket socket) {
        Caller caller = new Caller(socket);
        admit(caller, unidentified, MAX_UNIDENTIFIED);

        hello.send(socket, null);
        return caller;
    }

    /** Makes room by closing the connection that has been unused for longest. */
    private void admit(Caller caller, List<Caller> callers, int max) {
        if (callers.size() >= max) {
            Collections.min(callers, Comparator.comparingLong(other -> other.lastRequest))
                    .close();
        }
        caller.lastRequest = ++requests;
        callers.add(caller);
    }

    private final class Caller implements FrameSocket.Listener {
        private final FrameSocket socket;
        private @Nullable RaftPeerId peer;
        private long lastRequest;
        private boolean flushIsDue;

        Caller(FrameSocket socket) {
            this.socket = socket;
        }

        @Override
        public void received(ByteBuffer frame) {
            try {
                if (peer != null) {
                    serve(peer, RpcFrame.read(frame));
                } else {
                    peer = hello.checkCaller(socket.peerCertificate(), frame);
                    socket.allowFrames(maxRequestBytes);
                    unidentified.remove(this);
                    admit(this, identified, MAX_IDENTIFIED);
                }
            } catch (ProtocolException e) {
                if (peer != null) {
                    socket.refuseMalformed(String.valueOf(e.getMessage()));
                } else {
                    socket.refuse(String.valueOf(e.getMessage()));
                }
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The callback sends the failure.
        private void serve(RaftPeerId from, RpcFrame request) throws ProtocolException {
            lastRequest = ++requests;
            long call = request.call();
            handler.handle(from, request)
                    .whenComplete((reply, failure) -> loop.executeNowOrLater(() -> reply(call, reply, failure)));
        }

        private void reply(long call, MessageLite reply, @Nullable Throwable failure) {
            if (failure == null) {
                RpcFrame.write(socket, RpcFrame.Kind.REPLY, call, reply);
            } else {
                RpcFrame.writeError(socket, call, failure);
            }
            // The replies that one fsync allows leave together.
            if (!flushIsDue) {
                flushIsDue = true;
                loop.execute(this::flush);
            }
        }

        private void flush() {
            flushIsDue = false;
            socket.flush();
            if (socket.queuedBytes() > MAX_QUEUED_REPLY_BYTES) {
                close();
            }
        }

        private void close() {
            socket.close();
            broken(LinkFailures.CLOSED);
        }

        @Override
        public void broken(String cause) {
            unidentified.remove(this);
            identified.remove(this);
        }
    }
}
