package dev.rookery.internal.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.socket.FrameSocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;

/**
 * A request or reply that follows the {@link RaftHello}: its kind in one byte, the number of the call in eight, and
 * then one of Ratis's messages in Protocol Buffers, or the text of an error.
 */
record RpcFrame(Kind kind, long call, ByteBuffer body) {
    /** Their order gives their numbers on the wire. */
    enum Kind {
        REPLY,
        ERROR,
        APPEND_ENTRIES,
        REQUEST_VOTE,
        INSTALL_SNAPSHOT,
        START_ELECTION,
        READ_INDEX
    }

    static final int MAX_REPLY_BYTES = 4096;

    private static final int HEAD_BYTES = 1 + Long.BYTES;
    private static final int MAX_ERROR_CHARS = 400;
    private static final List<Kind> KINDS = List.of(Kind.values());

    static RpcFrame read(ByteBuffer frame) throws ProtocolException {
        int kind = frame.remaining() < HEAD_BYTES ? -1 : frame.get();
        if (kind < 0 || kind >= KINDS.size()) {
            throw new ProtocolException("a frame of no known kind");
        }
        return new RpcFrame(KINDS.get(kind), frame.getLong(), frame);
    }

    /** Encodes the message straight into the socket's send queue. */
    static void write(FrameSocket socket, Kind kind, long call, MessageLite message) {
        socket.write(HEAD_BYTES + message.getSerializedSize(), out -> {
            CodedOutputStream body = CodedOutputStream.newInstance(
                    out.put((byte) KINDS.indexOf(kind)).putLong(call));
            try {
                message.writeTo(body);
                body.flush();
            } catch (IOException e) {
                throw new UncheckedIOException("A message is larger than it said.", e);
            }
        });
    }

    static void writeError(FrameSocket socket, long call, Throwable failure) {
        String text = String.valueOf(RatisServerFactory.rootOf(failure).getMessage());
        byte[] body =
                text.substring(0, Math.min(text.length(), MAX_ERROR_CHARS)).getBytes(UTF_8);
        socket.write(
                HEAD_BYTES + body.length,
                out -> out.put((byte) KINDS.indexOf(Kind.ERROR)).putLong(call).put(body));
    }

    /** The message shares no bytes with the frame. */
    <T> T parse(Parser<T> parser) throws ProtocolException {
        try {
            return parser.parseFrom(body);
        } catch (InvalidProtocolBufferException e) {
            throw new ProtocolException("a message that cannot be parsed");
        }
    }

    IOException error() {
        return new IOException(UTF_8.decode(body).toString());
    }
}
