package dev.rookery.internal.tls;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/**
 * Runs a TLS handshake in memory. That is the only way to check all that the JDK requires of a certificate and its key.
 */
final class InMemoryHandshake {
    /** Large enough for the handshake messages with the longest chain that a PEM file can hold. */
    private static final int BUFFER_BYTES = 512 << 10;

    private InMemoryHandshake() {}

    static void run(SSLEngine client, SSLEngine server) throws SSLException {
        ByteBuffer toServer = ByteBuffer.allocate(BUFFER_BYTES);
        ByteBuffer toClient = ByteBuffer.allocate(BUFFER_BYTES);
        client.beginHandshake();
        server.beginHandshake();
        while (isBusy(client) || isBusy(server)) {
            boolean clientAdvanced = step(client, toClient, toServer);
            boolean serverAdvanced = step(server, toServer, toClient);
            if (!clientAdvanced && !serverAdvanced) {
                throw new SSLException("the handshake does not end");
            }
        }
    }

    private static boolean isBusy(SSLEngine engine) {
        return engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING;
    }

    private static boolean step(SSLEngine engine, ByteBuffer in, ByteBuffer out) throws SSLException {
        HandshakeStatus status = engine.getHandshakeStatus();
        if (status == HandshakeStatus.NEED_TASK) {
            engine.getDelegatedTask().run();
            return true;
        }
        ByteBuffer plain = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize());
        if (status == HandshakeStatus.NEED_WRAP) {
            return engine.wrap(plain.flip(), out).bytesProduced() > 0;
        }
        boolean advanced = engine.unwrap(in.flip(), plain).bytesConsumed() > 0;
        in.compact();
        return advanced;
    }
}
