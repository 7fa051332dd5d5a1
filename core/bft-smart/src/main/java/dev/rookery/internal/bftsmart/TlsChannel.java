package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.Credentials;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

/** A wire with mutual TLS 1.3. It takes and gives no bytes until both ends have shown their certificates. */
final class TlsChannel extends PlainChannel {
    private interface Step {
        SSLEngineResult take() throws SSLException;
    }

    /** Holds any record. A reader's buffer must have twice as much room, so that no whole record stays behind. */
    private static final int BUFFER_BYTES = 64 << 10;

    private final SSLEngine engine;
    private final Credentials credentials;
    private final ByteBuffer received = ByteBuffer.allocate(BUFFER_BYTES);
    private final ByteBuffer unsent = ByteBuffer.allocate(BUFFER_BYTES).flip();

    TlsChannel(SocketChannel channel, Credentials credentials, boolean dialled) {
        super(channel);
        this.credentials = credentials;
        engine = credentials.contextForOneConnection().createSSLEngine();
        engine.setUseClientMode(dialled);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {Credentials.PROTOCOL});
    }

    @Override
    void write(ByteBuffer bytes) throws IOException {
        super.write(unsent);
        while (!isFull() && (bytes.hasRemaining() || wantsToWrite())) {
            boolean advanced = advanced(() -> engine.wrap(bytes, unsent.clear()));
            super.write(unsent.flip());
            if (!advanced) {
                return;
            }
        }
    }

    @Override
    void read(ByteBuffer bytes) throws IOException {
        super.read(received);
        received.flip();
        do {
            if (wantsToWrite()) {
                write(ByteBuffer.allocate(0));
            }
        } while (received.hasRemaining() && advanced(() -> engine.unwrap(received, bytes)));
        received.compact();
    }

    @Override
    boolean mayBe(int replica) {
        try {
            X509Certificate shown = (X509Certificate) engine.getSession().getPeerCertificates()[0];
            return credentials.replicaOf().applyAsInt(shown) == replica;
        } catch (SSLPeerUnverifiedException e) {
            return false;
        }
    }

    private boolean wantsToWrite() {
        return engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP;
    }

    /** Takes a step, does the work that it leaves, and says whether another may get further. */
    private boolean advanced(Step next) throws IOException {
        SSLEngineResult step;
        try {
            step = next.take();
        } catch (RuntimeException e) {
            // The JDK passes on whatever a malformed handshake makes it throw.
            throw new SSLException(e);
        }
        if (step.getStatus() == SSLEngineResult.Status.CLOSED) {
            throw new EOFException();
        }
        for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
            task.run();
        }
        return step.bytesConsumed() > 0
                || step.bytesProduced() > 0
                || step.getHandshakeStatus() == HandshakeStatus.NEED_TASK;
    }
}
