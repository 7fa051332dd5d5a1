package dev.rookery.internal.socket;

import dev.rookery.internal.consensus.LinkFailures;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One TCP connection that carries frames, each after its length in four bytes. For its loop's thread only. The system
 * calls and TLS of an accepted connection run on one of the loop's I/O threads, if it has any.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and the listener is told of that.
public final class FrameSocket {
    /** Gets the frames of one socket. It is never called from within a call to that socket. */
    public interface Listener {
        /** The buffer wraps a whole array, which the listener may keep. */
        void received(ByteBuffer frame);

        /**
         * Does the part of receiving a frame that needs none of the loop's state, and returns the rest for the loop to
         * run. It may be called on an I/O thread, ahead of earlier frames' tasks, and is skipped for frames that arrive
         * before the listener exists.
         */
        default Runnable prepare(ByteBuffer frame) {
            return () -> received(frame);
        }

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
    private volatile @Nullable Listener listener;
    /** The channel's thread sets these three before the listener is made. */
    private @Nullable Channel channel;

    private @Nullable FrameReader reader;
    private @Nullable SSLEngine tls;
    private volatile int maxFrameBytes;
    private boolean receivedFrame;
    private boolean refused;
    /** No more frames pass in either direction. */
    private volatile boolean broken;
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

    /**
     * As {@link #queuedBytes}, but it also falls within a frame, so that a large frame is not mistaken for
     * silence. Only for a dialled socket, whose queue is on the loop's thread.
     */
    public long unsentBytes() {
        ChannelOutboundBuffer queue = channel == null ? null : channel.unsafe().outboundBuffer();
        return queue == null ? 0 : queue.totalPendingWriteBytes() - queue.currentProgress();
    }

    /** Zero until the send queue exceeds 2 MiB; from then on, how much must drain to get back to 1 MiB. */
    public long excessBytes() {
        return channel == null ? 1 : channel.bytesBeforeWritable();
    }

    /** Rises whenever bytes arrive, also within a frame, so that a large frame is not mistaken for silence. */
    public long readCount() {
        return reader == null ? 0 : reader.readCount();
    }

    /** Sets the size limit on incoming frames. A larger frame breaks the connection. */
    public void allowFrames(int maxBytes) {
        maxFrameBytes = maxBytes;
    }

    /** Stops or resumes reading. Frames that were already read may still arrive. */
    public void pause(boolean paused) {
        if (reader != null) {
            reader.pause(paused);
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
        String message =
                "Closed the connection with " + (channel == null ? "a peer" : channel.remoteAddress()) + ": " + cause;
        if (loop.mayWarn(cause)) {
            LOG.warn(message);
        } else {
            LOG.debug(message);
        }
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
                FrameReader frames = new FrameReader(loop, FrameSocket.this, opened);
                opened.pipeline().addLast(frames);
                opened.config().setWriteBufferWaterMark(WATER_MARK);
                channel = opened;
                reader = frames;
                frames.tellLoop(FrameSocket.this::listener);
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

    /** For any thread, like the next two. */
    boolean isBroken() {
        return broken;
    }

    int maxFrameBytes() {
        return maxFrameBytes;
    }

    /** Returns the task that delivers the frame on the loop. */
    Runnable prepare(ByteBuffer frame) {
        int length = frame.remaining();
        Listener known = listener;
        Runnable receive = known == null ? () -> listener().received(frame) : known.prepare(frame);
        return () -> {
            if (length > maxFrameBytes) {
                refuseLength(length);
            } else if (!broken) {
                receivedFrame = true;
                receive.run();
            }
        };
    }

    void refuseLength(int length) {
        if (broken) {
            return;
        }
        if (!receivedFrame && TLS_RECORDS.contains(length >>> 16)) {
            refuse("it speaks TLS, and this end does not; give both the same setting \"tls\"");
        } else {
            refuseMalformed("a frame of " + Integer.toUnsignedString(length) + " bytes");
        }
    }

    void closedByPeer() {
        boolean mayLackTls = !receivedFrame && tls == null;
        breakOff(LinkFailures.CLOSED + (mayLackTls ? " unanswered, as when only the other end has TLS" : ""));
    }

    void failed(Throwable cause) {
        if (!broken && cause.getCause() instanceof SSLException failure) {
            if (PLAIN_ALERTS.stream().anyMatch((failure.getMessage() + failure.getCause())::contains)) {
                breakOff("it gave up during the TLS handshake");
            } else {
                refuse(LinkFailures.describe(failure));
            }
        }
        breakOff(LinkFailures.describe(cause));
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
        Listener made = listener;
        if (made == null) {
            made = listeners.apply(this);
            listener = made;
        }
        return made;
    }
}
