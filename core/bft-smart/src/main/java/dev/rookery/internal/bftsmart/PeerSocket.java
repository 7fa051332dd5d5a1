package dev.rookery.internal.bftsmart;

import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** One non-blocking connection: a greeting, then frames. Used by the engine's thread only. */
final class PeerSocket {
    static final int UNKNOWN = -1;

    private static final int SMALL_BYTES = 512;

    /** Takes what a link has read. */
    interface Reader {
        void greeted(PeerSocket link, byte[] greeting) throws ProtocolException;

        void received(PeerSocket link, PeerMessage message);
    }

    final SocketAddress remote;
    /** The replica that was dialled or has greeted. */
    int peer;
    /** Ticks since the last byte or, until the greeting is complete, since the link was opened. */
    int silentTicks;
    /** How many of those it outlasts. */
    int patienceTicks = EngineLimits.TICKS_PER_TIMEOUT;

    private final SelectionKey key;
    private final SocketChannel channel;
    private final PlainChannel wire;
    private final EngineLimits limits;
    private final Deque<ByteBuffer> outgoing = new ArrayDeque<>();
    private long outgoingBytes;
    /** The part of those that is in small pieces. */
    private long smallBytes;

    private boolean greeted;
    private ByteBuffer incoming = ByteBuffer.allocate(PeerHello.BYTES);
    private byte @Nullable [] head;

    PeerSocket(
            SelectionKey key, PlainChannel wire, SocketAddress remote, int peer, EngineLimits limits, byte[] greeting) {
        this.key = key;
        this.channel = (SocketChannel) key.channel();
        this.wire = wire;
        this.remote = remote;
        this.peer = peer;
        this.limits = limits;
        enqueue(greeting);
    }

    /** Small messages have room of their own, so that entries do not crowd out votes and heartbeats. */
    boolean offer(ConsensusFrame frame) {
        if ((frame.body().length <= SMALL_BYTES ? smallBytes : outgoingBytes) >= limits.queueBytes()) {
            return false;
        }
        enqueue(frame.head());
        enqueue(frame.body());
        return true;
    }

    private void enqueue(byte[] bytes) {
        outgoing.add(ByteBuffer.wrap(bytes));
        count(bytes.length, 1);
    }

    private void count(int pieceBytes, int sign) {
        long weight = sign * (pieceBytes + EngineLimits.OVERHEAD_BYTES);
        outgoingBytes += weight;
        smallBytes += pieceBytes <= SMALL_BYTES ? weight : 0;
    }

    /** Writes what the socket takes, unless it was full and has not been reported writable since. */
    void flush(ByteBuffer scratch) throws IOException {
        if (key.interestOps() != SelectionKey.OP_READ) {
            return;
        }
        do {
            scratch.clear();
            for (ByteBuffer piece : outgoing) {
                scratch.put(piece.slice(piece.position(), Math.min(piece.remaining(), scratch.remaining())));
                if (!scratch.hasRemaining()) {
                    break;
                }
            }
            wire.write(scratch.flip());
            discard(scratch.position());
            if (wire.isFull()) {
                key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
                return;
            }
        } while (!outgoing.isEmpty() && !scratch.hasRemaining());
    }

    private void discard(int writtenBytes) {
        int left = writtenBytes;
        while (!outgoing.isEmpty() && outgoing.element().remaining() <= left) {
            ByteBuffer piece = outgoing.remove();
            left -= piece.remaining();
            count(piece.capacity(), -1);
        }
        if (left > 0) {
            outgoing.element().position(outgoing.element().position() + left);
        }
    }

    /** Acts on what the selector reported. Reads one buffer at most, so that no peer starves the others. */
    void ready(ByteBuffer scratch, Reader reader) throws IOException {
        if ((key.isConnectable() && channel.finishConnect()) || key.isWritable()) {
            key.interestOps(SelectionKey.OP_READ);
        }
        if (!key.isReadable()) {
            return;
        }
        wire.read(scratch.clear());
        scratch.flip();
        while (scratch.hasRemaining() || !incoming.hasRemaining()) {
            int count = Math.min(scratch.remaining(), incoming.remaining());
            scratch.get(incoming.array(), incoming.position(), count);
            if (!incoming.position(incoming.position() + count).hasRemaining()) {
                complete(incoming.array(), reader);
            }
        }
        if (greeted) {
            silentTicks = 0;
        }
    }

    private void complete(byte[] bytes, Reader reader) throws ProtocolException {
        if (greeted && head == null) {
            int length = ConsensusFrame.bodyBytes(bytes);
            if (length < 0 || length > limits.frameBytes()) {
                throw new ProtocolException("it sent a message of " + length + " bytes, where the limit is "
                        + limits.frameBytes() + "; give all replicas the same size limit");
            }
            head = bytes;
            incoming = ByteBuffer.allocate(length);
            return;
        }
        if (head == null) {
            reader.greeted(this, bytes);
            greeted = true;
        } else {
            reader.received(this, new ConsensusFrame(head, bytes).message());
            head = null;
        }
        incoming = ByteBuffer.allocate(ConsensusFrame.HEAD_BYTES);
    }

    boolean mayBe(int replica) {
        return wire.mayBe(replica);
    }

    boolean greeted() {
        return greeted;
    }

    void close() throws IOException {
        channel.close();
    }
}
