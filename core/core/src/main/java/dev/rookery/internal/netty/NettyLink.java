package dev.rookery.internal.netty;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.socket.FrameSocket;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import java.nio.ByteBuffer;

/** A {@link Link} that encodes {@link Frame}s onto a socket. */
record NettyLink(NettyLoop loop, FrameSocket socket) implements Link {
    /** Decodes a socket's frames for the link's listener. */
    record Receiver(FrameSocket socket, Link.Listener listener) implements FrameSocket.Listener {
        @Override
        public void received(ByteBuffer frame) {
            byte[] bytes = new byte[frame.remaining()];
            frame.get(bytes);
            try {
                listener.received(Frame.read(ByteSlice.of(bytes)));
            } catch (MalformedException e) {
                socket.refuseMalformed(String.valueOf(e.getMessage()));
            }
        }

        @Override
        public void broken(String cause) {
            listener.broken(cause);
        }
    }

    @Override
    public void send(Frame frame) {
        ByteSlice bytes = loop.encode(frame);
        socket.write(bytes.array(), bytes.offset(), bytes.length());
        socket.flush();
    }

    @Override
    public PeerIdentity peer() {
        return loop.peerOn(socket);
    }

    @Override
    public void allowFrames(int maxBytes) {
        socket.allowFrames(maxBytes);
    }

    @Override
    public void pause(boolean paused) {
        socket.pause(paused);
    }

    @Override
    public long excessBytes() {
        return socket.excessBytes();
    }

    @Override
    public void close() {
        socket.close();
    }
}
