package dev.rookery.internal.bftsmart;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** The bytes under a {@link PeerSocket}, in plain text. Nothing here blocks. */
class PlainChannel {
    private final SocketChannel channel;
    private boolean full;

    PlainChannel(SocketChannel channel) {
        this.channel = channel;
    }

    /** Takes what it can, which may be nothing. */
    void write(ByteBuffer bytes) throws IOException {
        if (bytes.hasRemaining()) {
            channel.write(bytes);
        }
        full = bytes.hasRemaining();
    }

    /** Whether the last write must be followed by another, once the socket has room. */
    final boolean isFull() {
        return full;
    }

    /** Adds what has come, which may be nothing. */
    void read(ByteBuffer bytes) throws IOException {
        if (channel.read(bytes) < 0) {
            throw new EOFException();
        }
    }

    /** Whether the other end may be that replica. Only once it has sent something. */
    boolean mayBe(int replica) {
        return true;
    }
}
