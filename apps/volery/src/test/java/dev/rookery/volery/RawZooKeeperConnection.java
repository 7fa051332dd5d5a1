package dev.rookery.volery;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.EventType;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.OpCode;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.jute.Record;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.WatcherEvent;

/** A bare connection, for what ZooKeeper's client would not send, or would hide. It sends no pings. */
final class RawZooKeeperConnection implements AutoCloseable {
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    record Answer(int xid, long zxid, int error, byte[] body) {
        <R extends Record> R as(R record) throws ErrorCodeException {
            assertThat(error).isZero();
            return new Jute(body).read(record);
        }
    }

    interface Sending {
        void run() throws IOException;
    }

    /** Those that came before the last reply, such as {@code DELETED /a}. */
    final List<String> events = new ArrayList<>();

    ConnectResponse session;

    /** The last that a reply showed. */
    long zxid;

    private final Socket socket;
    private final DataInputStream in;
    private int xid;
    private ByteArrayOutputStream unsent;

    RawZooKeeperConnection(Gateway gateway) throws IOException {
        socket = new Socket(gateway.address().getAddress(), gateway.address().getPort());
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    static RawZooKeeperConnection open(Gateway gateway, int timeoutMillis) throws Exception {
        return new RawZooKeeperConnection(gateway)
                .connect(new ConnectRequest(0, 0, timeoutMillis, 0, new byte[16], false));
    }

    /** Ends the sending side after the word, as netcat does. */
    static String word(Gateway gateway, String word) throws IOException {
        try (RawZooKeeperConnection connection = new RawZooKeeperConnection(gateway)) {
            connection.write((word + "\n").getBytes(US_ASCII));
            connection.socket.shutdownOutput();
            return new String(connection.in.readAllBytes(), US_ASCII);
        }
    }

    /** Takes this connection's session there, and leaves this one open. */
    RawZooKeeperConnection moveTo(Gateway gateway) throws Exception {
        return new RawZooKeeperConnection(gateway)
                .connect(new ConnectRequest(
                        0, zxid, session.getTimeOut(), session.getSessionId(), session.getPasswd(), false));
    }

    RawZooKeeperConnection connect(ConnectRequest request) throws Exception {
        frame(Jute.bytes(request));
        session = new Jute(in.readNBytes(in.readInt())).read(new ConnectResponse());
        zxid = request.getLastZxidSeen();
        return this;
    }

    Answer create(String path, CreateMode mode) throws Exception {
        return call(OpCode.CREATE, new CreateRequest(path, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, mode.toFlag()));
    }

    Answer call(int op, Record... records) throws Exception {
        send(op, records);
        return answer();
    }

    void send(int op, Record... records) throws IOException {
        frame(Jute.bytes(Stream.concat(Stream.of(new RequestHeader(++xid, op)), Stream.of(records))
                .toList()));
    }

    /** The next reply. Its zxid must not have gone back. */
    Answer answer() throws Exception {
        while (true) {
            int length = in.readInt();
            Answer answer = new Answer(in.readInt(), in.readLong(), in.readInt(), in.readNBytes(length - 16));
            if (answer.xid() != -1) {
                assertThat(answer.zxid()).isGreaterThanOrEqualTo(zxid);
                zxid = answer.zxid();
                return answer;
            }
            WatcherEvent event = answer.as(new WatcherEvent());
            events.add(EventType.of(event.getType()) + " " + event.getPath());
        }
    }

    /** Sends the requests in one write, so that the gateway has them all before it runs the first. */
    void together(Sending requests) throws IOException {
        unsent = new ByteArrayOutputStream();
        requests.run();
        byte[] all = unsent.toByteArray();
        unsent = null;
        write(all);
    }

    void write(byte[] bytes) throws IOException {
        (unsent == null ? socket.getOutputStream() : unsent).write(bytes);
    }

    void frame(byte[] bytes) throws IOException {
        write(ByteBuffer.allocate(4 + bytes.length)
                .putInt(bytes.length)
                .put(bytes)
                .array());
    }

    /** Waits for the next byte or the end. */
    boolean ends() {
        try {
            return in.read() < 0;
        } catch (IOException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
