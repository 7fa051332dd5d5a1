package dev.rookery.internal.netty;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.socket.FrameSocket;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;

/** A {@link Link} that encodes {@link Frame}s onto a socket. */
final class NettyLink implements Link {
    private final NettyLoop loop;
    private final FrameSocket socket;
    private volatile UnaryOperator<Frame> preparation = UnaryOperator.identity();

    NettyLink(NettyLoop loop, FrameSocket socket) {
        this.loop = loop;
        this.socket = socket;
    }

    /** Decodes the socket's frames for the link's listener. */
    FrameSocket.Listener receiver(Link.Listener listener) {
        return new Receiver(listener);
    }

    @Override
    public void send(Frame frame) {
        Encoder head = new Encoder();
        ByteSlice tail = frame.writeHead(head);
        if (tail.length() == 0) {
            ByteSlice whole = head.done();
            socket.write(whole.array(), whole.offset(), whole.length());
        } else {
            socket.write(head.done().toArray(), tail.array(), tail.offset(), tail.length());
        }
        socket.flush();
    }

    @Override
    public void prepareFrames(UnaryOperator<Frame> step) {
        preparation = step;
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

    private final class Receiver implements FrameSocket.Listener {
        private final Link.Listener listener;

        Receiver(Link.Listener listener) {
            this.listener = listener;
        }

        @Override
        public void received(ByteBuffer frame) {
            prepare(frame).run();
        }

        @Override
        public Runnable prepare(ByteBuffer bytes) {
            try {
                ByteSlice whole = new ByteSlice(bytes.array(), bytes.arrayOffset(), bytes.remaining());
                Frame frame = preparation.apply(Frame.read(whole));
                return () -> deliver(frame);
            } catch (MalformedException e) {
                return () -> refuse(e);
            }
        }

        @Override
        public void broken(String cause) {
            listener.broken(cause);
        }

        private void deliver(Frame frame) {
            try {
                listener.received(frame);
            } catch (MalformedException e) {
                refuse(e);
            }
        }

        private void refuse(MalformedException cause) {
            socket.refuseMalformed(String.valueOf(cause.getMessage()));
        }
    }
}
