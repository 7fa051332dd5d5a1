package dev.rookery.internal.netty;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.bytes.MessageText;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.consensus.LinkFailures;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Frames over one TCP connection, each after its length in four bytes. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which the listener hears.
final class NettyLink extends ByteToMessageDecoder implements Link {
    private static final Logger LOG = LoggerFactory.getLogger(NettyLink.class);
    private static final WriteBufferWaterMark WRITABLE = new WriteBufferWaterMark(1 << 20, 2 << 20);

    /** What JDK 17 and 25 make of the alert of a peer that has closed before it had the handshake's keys. */
    private static final List<String> PLAIN_ALERTS =
            List.of("AEAD cipher fragment (2)", "plaintext alert received: Level: warning");

    /** The first two bytes of a TLS alert and of a TLS handshake. */
    private static final List<Integer> TLS_RECORDS = List.of(0x1503, 0x1603);

    private final NettyLoop loop;
    private final Function<Link, Link.Listener> listenerOf;
    private Link.@Nullable Listener listener;
    private @Nullable Channel channel;
    private int maxFrameBytes = SizeLimits.HANDSHAKE_FRAME_BYTES;
    private boolean heard;
    /** No more frames pass, either way. */
    private boolean broken;
    /** The listener hears nothing more. */
    private boolean closed;

    NettyLink(NettyLoop loop, Function<Link, Link.Listener> listenerOf) {
        this.loop = loop;
        this.listenerOf = listenerOf;
    }

    void connecting(ChannelFuture connected) {
        connected.addListener(done -> {
            if (done.isSuccess()) {
                connected.channel().flush();
            } else {
                breakOff(LinkFailures.describe(done.cause()));
            }
        });
    }

    @Override
    public void send(Frame frame) {
        if (broken || channel == null) {
            return;
        }
        ByteSlice bytes = loop.encode(frame);
        channel.write(channel.alloc()
                .ioBuffer(Integer.BYTES + bytes.length())
                .writeInt(bytes.length())
                .writeBytes(bytes.array(), bytes.offset(), bytes.length()));

        if (channel.isActive()) {
            channel.flush();
        }
    }

    @Override
    public PeerIdentity peer() {
        return loop.peerOn(requireNonNull(channel));
    }

    @Override
    public void allowFrames(int maxBytes) {
        maxFrameBytes = maxBytes;
    }

    @Override
    public void pause(boolean paused) {
        if (channel != null) {
            channel.config().setAutoRead(!paused);
        }
    }

    @Override
    public long excessBytes() {
        return channel == null ? 1 : channel.bytesBeforeWritable();
    }

    @Override
    public void close() {
        broken = true;
        closed = true;
        if (channel != null) {
            channel.close();
        }
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        channel = context.channel();
        channel.config().setWriteBufferWaterMark(WRITABLE);
        loop.guard(this::listener);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> unused) {
        while (!broken && in.readableBytes() >= Integer.BYTES) {
            int length = in.getInt(in.readerIndex());
            if (length < 1 || length > maxFrameBytes) {
                rejectFrame(length);
            } else if (in.readableBytes() - Integer.BYTES < length) {
                return;
            } else {
                byte[] frame = new byte[length];
                in.skipBytes(Integer.BYTES).readBytes(frame);
                loop.guard(() -> deliver(frame));
            }
        }
        if (broken) {
            in.skipBytes(in.readableBytes());
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        // The inherited method would read on while paused, since decode passes nothing down the pipeline.
        discardSomeReadBytes();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) throws Exception {
        super.channelInactive(context);
        boolean mayLackTls = !heard && !loop.hasTls();
        breakOff(LinkFailures.CLOSED + (mayLackTls ? " unanswered, as when only the other end has TLS" : ""));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof Error) {
            loop.fail(cause);
        }
        if (!broken && cause.getCause() instanceof SSLException failure) {
            String why = NettyLoop.describe(failure);
            if (PLAIN_ALERTS.stream().anyMatch((why + failure.getCause())::contains)) {
                breakOff("it gave up during the TLS handshake");
            } else {
                hangUp(MessageText.line(LinkFailures.describe(failure)));
            }
        }
        breakOff(LinkFailures.describe(cause));
    }

    private void deliver(byte[] frame) {
        heard = true;
        try {
            listener().received(Frame.read(ByteSlice.of(frame)));
        } catch (MalformedException e) {
            reject(NettyLoop.describe(e));
        }
    }

    private void rejectFrame(int length) {
        if (!heard && TLS_RECORDS.contains(length >>> 16)) {
            hangUp("it speaks TLS, and this end does not; give both the same setting \"tls\"");
        } else {
            reject("a frame of " + Integer.toUnsignedString(length) + " bytes");
        }
    }

    private void reject(String what) {
        hangUp("it sent bytes that are not Rookery's protocol (" + what + ")");
    }

    private void hangUp(String cause) {
        LOG.atLevel(loop.mayWarn(cause) ? Level.WARN : Level.DEBUG)
                .log("Closed the connection with {}: {}", channel == null ? "a peer" : channel.remoteAddress(), cause);
        breakOff(cause);
    }

    private void breakOff(String cause) {
        if (!broken) {
            broken = true;
            loop.execute(() -> {
                if (!closed) {
                    close();
                    listener().broken(cause);
                }
            });
        }
    }

    private Link.Listener listener() {
        if (listener == null) {
            listener = listenerOf.apply(this);
        }
        return listener;
    }
}
