package dev.rookery.internal.volery.wire;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * A connection's first frame. It does not use the records of {@code zookeeper-jute}, whose fields changed in 3.9, so
 * that a gateway runs with the version that a client in its JVM needs.
 *
 * @param hasFlag whether the frame has the last field, the read-only flag. Clients that omit it expect none in the response.
 */
@SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
public record Connect(long lastZxidSeen, int timeoutMillis, long session, byte[] password, boolean hasFlag) {
    private static final int PROTOCOL_VERSION = 0;
    private static final int NO_PASSWORD = -1;

    public static Connect parse(byte[] frame) throws ErrorCodeException {
        ByteBuffer in = ByteBuffer.wrap(frame);
        try {
            int unusedProtocolVersion = in.getInt();
            long lastZxidSeen = in.getLong();
            int timeoutMillis = in.getInt();
            long session = in.getLong();
            int length = in.getInt();
            ErrorCode.MARSHALLING_ERROR.unless(length >= NO_PASSWORD && length <= in.remaining());
            byte[] password = new byte[Math.max(0, length)];
            in.get(password);
            return new Connect(lastZxidSeen, timeoutMillis, session, password, in.hasRemaining());
        } catch (BufferUnderflowException e) {
            throw new ErrorCodeException(ErrorCode.MARSHALLING_ERROR);
        }
    }

    /** The frame that answers this one. Its flag, if it has one, says that the server is not read-only. */
    public byte[] response(int grantedMillis, long grantedSession, byte[] grantedPassword) {
        return ByteBuffer.allocate(3 * Integer.BYTES + Long.BYTES + grantedPassword.length + (hasFlag ? 1 : 0))
                .putInt(PROTOCOL_VERSION)
                .putInt(grantedMillis)
                .putLong(grantedSession)
                .putInt(grantedPassword.length)
                .put(grantedPassword)
                .array();
    }
}
