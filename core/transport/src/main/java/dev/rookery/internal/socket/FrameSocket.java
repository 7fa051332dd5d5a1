package dev.rookery.internal.socket;
import java.util.function.Consumer;

import dev.rookery.internal.consensus.LinkFailures;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One TCP connection that carries frames, each after its length in four bytes. For its loop's thread only. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and the listener is told of that.
public final class FrameSocket {
    /** Gets the frames of one socket. It is never called from within a call to that socket. */
    public interface Listener {
        /** The buffer is valid only during the call. */
        void received(ByteBuffer frame);

        /** The connection failed, was refused, or was closed by the other end. No call follows. */
        void broken(String cause);
    }

    private static final Logger LOG = LoggerFactory.getLogger(FrameSocket.class);
    private static final WriteBufferWaterMark WATER_MARK = new WriteBufferWaterMark(1 << 20, 2 << 20);
    private static final byte[] NO_HEADER = {};

    /** How JDK 17 and 25 report the unencrypted alert of a peer that closed before it had the handshake's keys. */
    private static final List<String> PLAIN_ALERTS =
            List.of("AEAD cipher fragment (2)", "plaintext alert received: Level: warning");

    /** The first two bytes of a TLS alert and of a TLS handshake. */
    private static final List<Integer> TLS_RECORDS = List.of(0x1503, 0x1603);

    private final SocketLoop loop;
    private final @Nullable Supplier<SSLEngine> tlsEngines;
    private final Function<FrameSocket, Listener> listeners;
    private @Nullable Listener listener;
    private @Nullable Channel channel;
    private @Nullable SSLEngine tls;
    private int maxFrameBytes;
    private long readCount;
    private boolean receivedFrame;
    private boolean refused;
    /** No more frames pass in either direction. */
    private boolean broken;
    /** The listener gets no more calls. */
    private boolean closed;

    FrameSocket(
            SocketLoop loop,
            int maxFrameBytes,
            @Nullable Supplier<SSLEngine> tlsEngines,
            Function<FrameSocket, Listener> listeners) {
        this.loop = loop;
        this.maxFrameBytes = maxFrameBytes;
        this.tlsEngines = tlsEngines;
        this.listeners = listeners;
    }

    /** Copies a frame into the send queue, where it waits for {@link #flush}. A broken socket drops it. */
    public void write(byte[] bytes, int offset, int length) {
        write(NO_HEADER, bytes, offset, length);
    }

    /** As {@link #write(byte[], int, int)}, for a frame that is given in two parts. */
    public void write(byte[] header, byte[] body, int offset, int length) {
        if (!broken && channel != null) {
            channel.write(channel.alloc()
                    .ioBuffer(Integer.BYTES + header.length + length)
                    .writeInt(header.length + length)
                    .writeBytes(header)
                    .writeBytes(body, offset, length));
        }
    }

    /** As {@link #write(byte[], int, int)}, for a frame whose encoder fills a buffer of exactly that length. */
    public void write(int length, Consumer<ByteBuffer> encoder) {
        if (!broken && channel != null) {
            ByteBuf frame = channel.alloc().ioBuffer(Integer.BYTES + length).writeInt(length);
            encoder.accept(frame.nioBuffer(Integer.BYTES, length));
            channel.write(frame.writerIndex(Integer.BYTES + length));
        }
    }

    /** Sends the queued frames. A socket that is still connecting sends them once it is connected. */
    public void flush() {
        if (channel != null && channel.isActive()) {
            channel.flush();
        }
    }

    /** The size of the send queue, with Netty's overhead for each frame. It is huge once the channel has closed. */
    public long queuedBytes() {
        // Netty tells only the distance to the water mark that it will cross next.
        return channel != null && channel.isWritable()
                ? WATER_MARK.high() + 1 - channel.bytesBeforeUnwritable()
                : WATER_MARK.low() - 1 + Math.min(excessBytes(), Long.MAX_VALUE / 2);
    }

    /** Zero until the send queue exceeds 2 MiB; from then on, how much must drain to get back to 1 MiB. */
    public long excessBytes() {
        return channel == null ? 1 : channel.bytesBeforeWritable();
    }

    /** Rises whenever bytes arrive, also within a frame, so that a large frame is not mistaken for silence. */
    public long readCount() {
        return readCount;
    }

    /** Sets the size limit on incoming frames. A larger frame breaks the connection. */
    public void allowFrames(int maxBytes) {
        maxFrameBytes = maxBytes;
    }

    /** Stops or resumes reading. Frames that were already read may still arrive. */
    public void pause(boolean paused) {
        if (channel != null) {
            channel.config().setAutoRead(!paused);
        }
    }

    /** The certificate that the other end has shown. Null without TLS, or before the handshake is complete. */
    public @Nullable X509Certificate peerCertificate() {
        try {
            return tls == null ? null : (X509Certificate) tls.getSession().getPeerCertificates()[0];
        } catch (SSLPeerUnverifiedException e) {
            return null;
        }
    }

    /** Breaks the connection because the other end is misconfigured or misbehaves, and logs a rate-limited warning. */
    public void refuse(String cause) {
        LOG.atLevel(loop.mayWarn(cause) ? Level.WARN : Level.DEBUG)
                .log("Closed the connection with {}: {}", channel == null ? "a peer" : channel.remoteAddress(), cause);
        refused = true;
        breakOff(cause);
    }

    /** Refuses the other end because it has sent bytes that cannot be parsed. */
    public void refuseMalformed(String detail) {
        refuse("it sent bytes that are not Rookery's protocol (" + detail + ")");
    }

    /** Whether this end broke the connection because of what the other end sent. */
    public boolean isRefused() {
        return refused;
    }

    /** Closes the connection. The listener gets no more calls. */
    public void close() {
        broken = true;
        closed = true;
        if (channel != null) {
            channel.close();
        }
    }

    ChannelHandler initializer() {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel opened) {
                if (tlsEngines != null) {
                    tls = tlsEngines.get();
                    opened.pipeline().addLast(new SslHandler(tls));
                }
                opened.pipeline().addLast(new FrameReader());
                opened.config().setWriteBufferWaterMark(WATER_MARK);
                channel = opened;
                loop.guard(FrameSocket.this::listener);
            }
        };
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

    private Listener listener() {
        if (listener == null) {
            listener = listeners.apply(this);
        }
        return listener;
    }

    private final class FrameReader extends ByteToMessageDecoder {
        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> unused) {
            readCount++;
            while (!broken && in.readableBytes() >= Integer.BYTES) {
                int length = in.getInt(in.readerIndex());
                if (length < 1 || length > maxFrameBytes) {
                    refuseLength(length);
                } else if (in.readableBytes() - Integer.BYTES < length) {
                    return;
                } else {
                    ByteBuffer frame = in.nioBuffer(in.readerIndex() + Integer.BYTES, length);
                    in.skipBytes(Integer.BYTES + length);
                    receivedFrame = true;
                    loop.guard(() -> listener().received(frame));
                }
            }
            if (broken) {
                in.skipBytes(in.readableBytes());
            }
        }

        private void refuseLength(int length) {
            if (!receivedFrame && TLS_RECORDS.contains(length >>> 16)) {
                refuse("it speaks TLS, and this end does not; give both the same setting \"tls\"");
            } else {
                refuseMalformed("a frame of " + Integer.toUnsignedString(length) + " bytes");
            }
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            // The inherited method would keep reading while paused, since decode passes nothing down the pipeline.
            discardSomeReadBytes();
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) throws Exception {
            super.channelInactive(context);
            boolean mayLackTls = !receivedFrame && tls == null;
            breakOff(LinkFailures.CLOSED + (mayLackTls ? " unanswered, as when only the other end has TLS" : ""));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof Error) {
                loop.fail(cause);
            }
            if (!broken && cause.getCause() instanceof SSLException failure) {
                if (PLAIN_ALERTS.stream().anyMatch((failure.getMessage() + failure.getCause())::contains)) {
                    breakOff("it gave up during the TLS handshake");
                } else {
                    refuse(LinkFailures.describe(failure));
                }
            }
            breakOff(LinkFailures.describe(cause));
        }
    }
}
