package dev.rookery.internal.volery.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.OpCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.security.auth.x500.X500Principal;
import org.apache.zookeeper.proto.WatcherEvent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A ZooKeeper client's connection, with flow control in both directions: the socket is not read while too many calls
 * are pending, and no call starts while too many replies are unread. Any failure closes the connection, which the
 * client sees as a connection loss.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails reaches exceptionCaught.
final class GatewayConnection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayConnection.class);

    /** The timeout for a connection to finish its handshake, or to read its last bytes before it is closed. */
    private static final int HANDSHAKE_AND_CLOSE_TIMEOUT_MILLIS = 10_000;

    private static final int EVENT_XID = -1;
    private static final int PING_XID = -2;
    private static final int CONNECTED = 3;
    private static final int REQUEST_HEADER_BYTES = 8;
    private static final int REPLY_HEADER_BYTES = 16;

    private final GatewayServer server;
    private final Channel channel;
    private final InetSocketAddress address;
    private final ConnectionStats stats;
    private final ZooKeeperFrameDecoder decoder = new ZooKeeperFrameDecoder();

    /** Frames that arrived before the handshake finished. The socket is not read while there are any. */
    private final List<byte[]> earlyFrames = new ArrayList<>();

    private @Nullable SessionLease lease;
    private @Nullable Pipeline pipeline;
    private boolean handshakeStarted;
    private boolean open = true;
    private long lastActivityMillis = GatewayServer.millis();
    private long unsentBytes;
    private long pings;

    /** The bytes to write at the next flush. */
    private @Nullable ByteBuf out;

    GatewayConnection(GatewayServer server, Channel channel) {
        this.server = server;
        this.channel = channel;
        this.address = (InetSocketAddress) channel.remoteAddress();
        this.stats = new ConnectionStats(server.latencies);
        if (server.settings.tls() != null) {
            channel.pipeline().addLast(server.settings.tls().newHandler());
        }
        channel.pipeline().addLast(decoder, this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws ErrorCodeException {
        if (!open) {
            return;
        }
        lastActivityMillis = GatewayServer.millis();
        server.received++;
        stats.received++;
        if (message instanceof String word) {
            // Tools such as netcat end their sending side after the word, and then wait for the answer.
            channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
            server.words.answer(word, address.getAddress(), text -> {
                out().writeCharSequence(text, US_ASCII);
                closeAfterFlush();
            });
        } else if (pipeline != null) {
            enqueue(pipeline, (byte[]) message);
        } else if (handshakeStarted) {
            earlyFrames.add((byte[]) message);
            channel.config().setAutoRead(false);
        } else {
            handshakeStarted = true;
            new SessionHandshake(server, this, (byte[]) message).start();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (open && lease != null) {
            lease.renewIfDue();
            resume();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            // Deferred, because Netty can call this method from within a write.
            channel.eventLoop().execute(this::resume);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            close();
        } else {
            fail(cause);
        }
    }

    /** Starts serving calls, after a successful handshake. */
    void begin(SessionLease granted, long seenZxid) {
        if (!open) {
            return;
        }
        Authenticator authenticator = new Authenticator(server.settings, address.getAddress(), certifiedName());
        Pipeline made = new Pipeline(server, this, granted, authenticator, seenZxid);
        lease = granted;
        pipeline = made;
        lastActivityMillis = GatewayServer.millis();
        server.attached(granted, this);
        try {
            for (byte[] frame : earlyFrames) {
                enqueue(made, frame);
            }
            earlyFrames.clear();
            granted.renewIfDue();
            resume();
        } catch (ErrorCodeException e) {
            fail(e);
        }
    }

    /** Answers pings, sends the replies and events that are ready, and starts queued calls. */
    void resume() {
        if (!open || lease == null || pipeline == null || !lease.isSafe()) {
            return;
        }
        try {
            // Pings overtake pending calls, so that the client stays connected while a partition elects a leader.
            for (; pings > 0 && isWritable(); pings--) {
                write(PING_XID, pipeline.zxid(), ErrorCode.OK, new byte[0]);
            }
            pipeline.run();
            flush();
            channel.config().setAutoRead(!pipeline.isFull());
        } catch (RuntimeException e) {
            LOG.error("The gateway failed on {}", this, e);
            close();
        }
    }

    boolean isOpen() {
        return open;
    }

    boolean isWritable() {
        return open && channel.isWritable();
    }

    @Nullable
    SessionLease lease() {
        return lease;
    }

    Optional<Pipeline> pipeline() {
        return Optional.ofNullable(pipeline);
    }

    /** An estimate of the memory that this connection uses. */
    long bytes() {
        return decoder.bytes()
                + unsentBytes
                + earlyFrames.stream().mapToLong(frame -> frame.length).sum()
                + (pipeline == null ? 0 : pipeline.bytes());
    }

    /**
     * Closes the connection if the client has been silent for too long. A client whose socket is not being read because
     * of its pending calls counts as alive.
     */
    void checkTimeout(long nowMillis) {
        if (lease != null && pipeline != null && pipeline.isFull() && isWritable()) {
            lastActivityMillis = nowMillis;
            lease.renewIfDue();
        } else if (nowMillis - lastActivityMillis
                > (open && lease != null ? lease.timeoutMillis : HANDSHAKE_AND_CLOSE_TIMEOUT_MILLIS)) {
            close();
        }
    }

    void send(byte[] frame) {
        server.sent++;
        stats.sent++;
        out().writeInt(frame.length).writeBytes(frame);
    }

    /** Answers the oldest open call. */
    void reply(int xid, long zxid, ErrorCode code, byte[] body) {
        stats.callAnswered(xid, zxid);
        write(xid, zxid, code, body);
    }

    private void write(int xid, long zxid, ErrorCode code, byte[] body) {
        server.sent++;
        stats.sent++;
        out().writeInt(REPLY_HEADER_BYTES + body.length)
                .writeInt(xid)
                .writeLong(zxid)
                .writeInt(code.number)
                .writeBytes(body);
    }

    void event(Change change) {
        write(
                EVENT_XID,
                change.zxid(),
                ErrorCode.OK,
                Jute.bytes(new WatcherEvent(change.type().number, CONNECTED, change.path())));
    }

    /** Closes the connection after all pending bytes have been sent. */
    void closeAfterFlush() {
        flush();
        end();
        lastActivityMillis = GatewayServer.millis();
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    void fail(Throwable cause) {
        drop(cause instanceof ErrorCodeException ? "It does not speak ZooKeeper's protocol." : printable(cause));
    }

    void drop(String why) {
        if (open) {
            LOG.warn("Closing {}. {}", this, why);
        }
        close();
    }

    void close() {
        end();
        server.closed(this);
        channel.close();
    }

    /** Masks control characters, because a failure's message can quote a client's path. */
    static String printable(Throwable cause) {
        return String.valueOf(cause.getMessage()).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
    }

    /** The connection's line for {@code stat} or {@code cons}. The number in brackets is 1 while the socket is read. */
    String describe(boolean withSession) {
        return " /" + NetUtil.toSocketAddressString(address.getAddress().getHostAddress(), address.getPort())
                + (channel.config().isAutoRead() ? "[1](" : "[0](") + stats.counts()
                + (withSession && lease != null ? "," + stats.session(lease) : "") + ")";
    }

    @Override
    public String toString() {
        return "the connection from " + address.getAddress().getHostAddress() + ":" + address.getPort();
    }

    /** The subject of the client's certificate, or null if it has shown none. */
    private @Nullable X500Principal certifiedName() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        try {
            return tls != null && tls.engine().getSession().getPeerPrincipal() instanceof X500Principal name
                    ? name
                    : null;
        } catch (SSLPeerUnverifiedException e) {
            return null;
        }
    }

    private void enqueue(Pipeline calls, byte[] frame) throws ErrorCodeException {
        ErrorCode.MARSHALLING_ERROR.unless(frame.length >= REQUEST_HEADER_BYTES);
        ByteBuffer header = ByteBuffer.wrap(frame);
        int xid = header.getInt();
        int op = header.getInt();
        if (op == OpCode.PING) {
            pings++;
        } else {
            stats.callArrived(op);
            calls.add(xid, new CallBatch.Call(op, Arrays.copyOfRange(frame, REQUEST_HEADER_BYTES, frame.length)));
        }
        if (calls.isFull()) {
            channel.config().setAutoRead(false);
        }
    }

    private ByteBuf out() {
        if (out == null) {
            out = Unpooled.buffer();
        }
        return out;
    }

    private void flush() {
        ByteBuf full = out;
        out = null;
        if (full != null && open) {
            int bytes = full.readableBytes();
            unsentBytes += bytes;
            channel.writeAndFlush(full).addListener(done -> unsentBytes -= bytes);
        }
    }

    private void end() {
        open = false;
        earlyFrames.clear();
        if (pipeline != null) {
            pipeline.close();
        }
    }
}
