package dev.rookery.internal.bftsmart;

import dev.rookery.internal.engine.Credentials;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManager;

/** A wire with mutual TLS 1.3. It takes and gives no bytes until both ends have shown their certificates. */
final class TlsWire extends Wire {
    /** Makes the wires of one engine. */
    static final class Factory {
        private final Credentials credentials;
        private final SSLContext context;

        Factory(Credentials credentials) {
            this.credentials = credentials;
            try {
                context = SSLContext.getInstance(PROTOCOL);
                context.init(new KeyManager[] {credentials.own()}, new TrustManager[] {credentials.peers()}, null);
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("Every JDK has " + PROTOCOL, e);
            }
        }

        Wire over(SocketChannel channel, boolean dialled) {
            SSLEngine engine = context.createSSLEngine();
            engine.setUseClientMode(dialled);
            engine.setNeedClientAuth(true);
            engine.setEnabledProtocols(new String[] {PROTOCOL});
            return new TlsWire(channel, engine, credentials);
        }
    }

    private interface Step {
        SSLEngineResult take() throws SSLException;
    }

    private static final String PROTOCOL = "TLSv1.3";
    /** Holds any record. A reader's buffer must have twice as much room, so that no whole record stays behind. */
    private static final int BUFFER_BYTES = 64 << 10;

    private final SSLEngine engine;
    private final Credentials credentials;
    private final ByteBuffer received = ByteBuffer.allocate(BUFFER_BYTES);
    private final ByteBuffer unsent = ByteBuffer.allocate(BUFFER_BYTES).flip();

    private TlsWire(SocketChannel channel, SSLEngine engine, Credentials credentials) {
        super(channel);
        this.engine = engine;
        this.credentials = credentials;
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
