package dev.rookery.internal.socket;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Splits a channel's bytes into frames, and passes them to the socket on its loop. It runs on the channel's thread. If
 * that is an I/O thread, the frames of each read go to the loop together, and reading stops while the loop is behind.
 */
final class FrameReader extends ChannelInboundHandlerAdapter {
    /** Reading stops while this much waits for the loop. One more read, or one frame, may exceed it. */
    static final int MAX_QUEUED_BYTES = 256 << 10;

    private static final int BYTES_PER_EVENT = 128;

    /** A frame's array is at most this many times the bytes that have come, so that a length alone costs no memory. */
    private static final int GROWTH_FACTOR = 8;

    private static final byte[] NO_BYTES = {};

    private final SocketLoop loop;
    private final FrameSocket socket;
    private final Channel channel;
    private final boolean isOnLoop;
    private final AtomicLong queuedBytes = new AtomicLong();
    private final AtomicLong readCount = new AtomicLong();
    private volatile boolean paused;
    /** Whether reading may be waiting for the loop to take the queued events. */
    private volatile boolean awaitsLoop;

    private List<Runnable> events = new ArrayList<>();
    private long eventBytes;
    private boolean ended;
    private int length;
    private int lengthBytes;
    private byte[] frame = NO_BYTES;
    private int filled;

    /** For the channel's thread. */
    FrameReader(SocketLoop loop, FrameSocket socket, Channel channel) {
        this.loop = loop;
        this.socket = socket;
        this.channel = channel;
        this.isOnLoop = loop.inLoop();
    }

    /** For any thread. */
    long readCount() {
        return readCount.get();
    }

    /** For the loop's thread. */
    void pause(boolean pause) {
        if (pause != paused) {
            paused = pause;
            requestUpdate();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf in = (ByteBuf) message;
        try {
            readCount.incrementAndGet();
            while (in.isReadable() && !ended && !socket.isBroken()) {
                if (lengthBytes < Integer.BYTES) {
                    readLength(in);
                } else {
                    readFrame(in);
                }
            }
        } finally {
            in.release();
        }
        handOver();
        updateReading();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        end(socket::closedByPeer);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof Error) {
            loop.fail(cause);
        }
        end(() -> socket.failed(cause));
    }

    /** Runs the task on the loop, after the events that came before it. */
    void tellLoop(Runnable task) {
        add(task, 0);
        handOver();
    }

    private void readLength(ByteBuf in) {
        while (lengthBytes < Integer.BYTES && in.isReadable()) {
            length = (length << Byte.SIZE) | in.readUnsignedByte();
            lengthBytes++;
        }
        if (lengthBytes == Integer.BYTES && (length < 1 || (isLoopUpToDate() && isTooLong()))) {
            refuseLength();
        }
    }

    private void readFrame(ByteBuf in) {
        int count = Math.min(in.readableBytes(), length - filled);
        if (filled + count > frame.length) {
            frame = Arrays.copyOf(frame, (int) Math.min(length, (long) GROWTH_FACTOR * (filled + count)));
        }
        in.readBytes(frame, filled, count);
        filled += count;
        if (filled == length) {
            ByteBuffer whole = ByteBuffer.wrap(frame);
            frame = NO_BYTES;
            filled = 0;
            lengthBytes = 0;
            loop.guard(() -> add(socket.prepare(whole), whole.capacity()));
        }
    }

    /** Whether the loop has seen every frame. Until it has, one of them may still raise the limit on frames. */
    private boolean isLoopUpToDate() {
        return events.isEmpty() && queuedBytes.get() == 0;
    }

    private boolean isTooLong() {
        return lengthBytes == Integer.BYTES && length > socket.maxFrameBytes();
    }

    private void refuseLength() {
        int refused = length;
        end(() -> socket.refuseLength(refused));
    }

    private void end(Runnable last) {
        if (!ended) {
            ended = true;
            frame = NO_BYTES;
            tellLoop(last);
        }
    }

    private void add(Runnable event, int bytes) {
        if (isOnLoop) {
            loop.guard(event);
        } else {
            events.add(event);
            eventBytes += BYTES_PER_EVENT + bytes;
        }
    }

    private void handOver() {
        if (events.isEmpty()) {
            return;
        }
        List<Runnable> run = events;
        long bytes = eventBytes;
        events = new ArrayList<>();
        eventBytes = 0;
        queuedBytes.addAndGet(bytes);
        loop.execute(() -> {
            run.forEach(loop::guard);
            queuedBytes.addAndGet(-bytes);
            if (awaitsLoop) {
                requestUpdate();
            }
        });
    }

    private void requestUpdate() {
        if (isOnLoop) {
            channel.config().setAutoRead(!paused);
            return;
        }
        try {
            channel.eventLoop().execute(this::updateReading);
        } catch (RejectedExecutionException afterClose) {
            // The channel has closed with its thread.
        }
    }

    private void updateReading() {
        if (isOnLoop) {
            return;
        }
        // Set before the queue is looked at, so that the loop cannot empty the queue unnoticed.
        awaitsLoop = true;
        boolean isUpToDate = isLoopUpToDate();
        boolean isTooLong = isTooLong();
        if (isUpToDate && isTooLong) {
            refuseLength();
        }
        boolean waits = isTooLong || queuedBytes.get() > MAX_QUEUED_BYTES;
        awaitsLoop = waits;
        channel.config().setAutoRead(!waits && !paused);
    }
}
