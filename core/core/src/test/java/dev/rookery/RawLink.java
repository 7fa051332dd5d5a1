package dev.rookery;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.List;

/** A connection to a node of a test's own cluster, on which the test says what a real client would not. */
final class RawLink implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;

    RawLink(Node node) throws IOException {
        socket = new Socket(node.host(), node.port());
        socket.setSoTimeout((int) Clusters.PATIENCE.toMillis());
        in = new DataInputStream(socket.getInputStream());
    }

    /** A link to the leader of partition 0, with a new session. */
    static RawLink attached(LocalCluster cluster) throws IOException {
        while (true) {
            Node leader = cluster.config().node(cluster.leader(0));
            RawLink link = new RawLink(leader);
            link.send(hello(cluster.config(), leader));
            link.send(new Frame.Attach(Frame.Attach.NEW));
            if (link.receive() instanceof Frame.Accepted) {
                return link;
            }
            link.close();
        }
    }

    static Frame hello(ClusterConfig config, Node node) {
        return new Frame.Hello(
                Frame.VERSION,
                config.name(),
                config.partitionBound(),
                node.name(),
                (int) config.leaderTimeout().toMillis() / 4);
    }

    static Frame submit(long number, Command<?> command) {
        CommandType type = CommandType.of(command.getClass());
        Envelope envelope =
                new Envelope(type.name(), command.footprint(), type.command().encode(command));
        return submit(number, type.name(), envelope.body());
    }

    static Frame submit(long number, String type, ByteSlice body) {
        Encoder commands = new Encoder();
        RequestBatch.begin(commands, number, 0, SessionOrdering.ANY).bytes(body);
        return new Frame.Submit(new RequestBatch(0, List.of(), List.of(type), 1, commands.done()));
    }

    static byte[] bytesOf(Frame frame) {
        Encoder out = new Encoder();
        frame.write(out);
        return ByteBuffer.allocate(Integer.BYTES + out.size())
                .putInt(out.size())
                .put(out.done().toArray())
                .array();
    }

    void send(Frame frame) throws IOException {
        send(bytesOf(frame));
    }

    void send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** The next frame other than a heartbeat, or null once the node has hung up. */
    Frame receive() throws IOException {
        try {
            while (true) {
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                Frame frame = Frame.read(ByteSlice.of(bytes));
                if (!(frame instanceof Frame.Heartbeat)) {
                    return frame;
                }
            }
        } catch (EOFException | SocketException hungUp) {
            return null;
        }
    }

    /** The answer to the one command that is open. */
    Outcome outcome() throws IOException {
        Decoder replies = new Decoder(((Frame.Replies) receive()).outcomes());
        replies.number();
        return Outcome.read(replies);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
