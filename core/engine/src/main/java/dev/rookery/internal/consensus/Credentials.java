package dev.rookery.internal.consensus;

import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.function.ToIntFunction;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/**
 * For mutual TLS within a group.
 *
 * @param peers accepts the group's replicas only, whatever their host names
 * @param replicaOf the number of the replica whose certificate that has accepted
 */
public record Credentials(KeyManager own, TrustManager peers, ToIntFunction<X509Certificate> replicaOf) {
    /** The only version that replicas and their clients speak. */
    public static final String PROTOCOL = "TLSv1.3";

    /** See {@link #contextForOneConnection(KeyManager, TrustManager)}. */
    public SSLContext contextForOneConnection() {
        return contextForOneConnection(own, peers);
    }

    /**
     * A context that knows no earlier session. The handshake that resumes a session shows no certificate, so with a shared
     * context a certificate would go on making connections after it has expired.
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
