package dev.rookery.internal.consensus;

import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.function.ToIntFunction;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The key and trust managers for mutual TLS within a group.
 *
 * @param peers accepts only the group's replicas, whatever their host names
 * @param replicaOf gives the replica's number for a certificate that {@code peers} has accepted
 */
public record Credentials(KeyManager own, TrustManager peers, ToIntFunction<X509Certificate> replicaOf) {
    /** The only version that replicas and their clients speak. */
    public static final String PROTOCOL = "TLSv1.3";

    /**
     * A TLS engine for one connection, on which both ends must show a certificate.
     *
     * @param peerName what the trust manager will see as {@link SSLEngine#getPeerHost}
     */
    public static SSLEngine newEngine(KeyManager own, TrustManager peers, boolean client, @Nullable String peerName) {
        SSLEngine engine = contextForOneConnection(own, peers).createSSLEngine(peerName, -1);
        engine.setUseClientMode(client);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {PROTOCOL});
        return engine;
    }

    /** See {@link #contextForOneConnection(KeyManager, TrustManager)}. */
    public SSLContext contextForOneConnection() {
        return contextForOneConnection(own, peers);
    }

    /**
     * A context without cached sessions. A handshake that resumes a session shows no certificate, so with a shared
     * context an expired certificate could go on making connections.
     */
    public static SSLContext contextForOneConnection(KeyManager own, TrustManager peers) {
        try {
            SSLContext context = SSLContext.getInstance(PROTOCOL);
            context.init(new KeyManager[] {own}, new TrustManager[] {peers}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + PROTOCOL + ".", e);
        }
    }
}
