package dev.rookery.internal.netty;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.engine.Credentials;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Text;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** One process's side of mutual TLS 1.3: its own certificate, and the authority that vouches for the others. */
public final class Tls {
    /** The authority's certificate, in the directory that also has a file for each identity. */
    public static final String AUTHORITY = "ca";

    private static final String PROTOCOL = "TLSv1.3";
    private static final int MAX_CACHED_SESSIONS = 1024;

    private final String cluster;
    private final Peer self;
    private final Instant expiry;
    private final Pem own;
    private final KeyManager keys;
    private final X509TrustManager authority;
    private final SSLContext context;

    private Tls(String cluster, Pem own, Pem trusted) throws GeneralSecurityException, IOException {
        this.cluster = cluster;
        this.own = own;
        X509Certificate[] chain = own.certificates().toArray(X509Certificate[]::new);
        KeyStore ownStore = emptyStore();
        ownStore.setKeyEntry("own", own.key(), new char[0], chain);
        KeyManagerFactory keyManagers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keyManagers.init(ownStore, new char[0]);
        keys = keyManagers.getKeyManagers()[0];

        KeyStore trustStore = emptyStore();
        for (X509Certificate certificate : trusted.certificates()) {
            trustStore.setCertificateEntry("authority-" + trustStore.size(), certificate);
        }
        TrustManagerFactory trustManagers = TrustManagerFactory.getInstance("PKIX");
        trustManagers.init(trustStore);
        authority = (X509TrustManager) trustManagers.getTrustManagers()[0];
        self = checked(own, chain);
        expiry = chain[0].getNotAfter().toInstant();

        // A caller gives its engine the node's name for a host.
        Trust trust = new Trust(
                authority,
                cluster,
                (peer, engine) -> engine != null
                        && (!engine.getUseClientMode()
                                || peer.equals(new Peer(Peer.Role.REPLICA, engine.getPeerHost()))));
        context = SSLContext.getInstance(PROTOCOL);
        context.init(new KeyManager[] {keys}, new TrustManager[] {trust}, null);
        context.getClientSessionContext().setSessionCacheSize(MAX_CACHED_SESSIONS);
        context.getServerSessionContext().setSessionCacheSize(MAX_CACHED_SESSIONS);
    }

    /** Null if the cluster has no TLS. An {@link IllegalArgumentException} says what is wrong with the files. */
    public static @Nullable Tls of(ClusterConfig config) {
        Path directory = config.tls().orElse(null);
        if (directory == null) {
            return null;
        }
        Pem trusted = Pem.read(file(directory, AUTHORITY), "copy the authority's certificate there");
        Pem own = Pem.read(
                file(directory, config.identity().orElse("client")),
                "copy it there, have \"rookery certificate\" make it, or set another identity");
        try {
            return new Tls(config.name(), own, trusted);
        } catch (GeneralSecurityException | IOException e) {
            throw own.refusal("It cannot be used for TLS: " + e.getMessage());
        }
    }

    public static Path file(Path directory, String identity) {
        return directory.resolve(identity + ".pem");
    }

    public Peer self() {
        return self;
    }

    /** When its own certificate ends. */
    public Instant expiry() {
        return expiry;
    }

    /** A new one, for one thread. */
    public Notary notary() {
        return new CertificateNotary(cluster, self, own, authority);
    }

    /** For the engine of a partition, which talks to that partition's replicas only. */
    public Credentials within(int partition) {
        return new Credentials(
                keys,
                new Trust(
                        authority,
                        cluster,
                        (peer, engine) -> peer.role() == Peer.Role.REPLICA
                                && NodeName.parse(peer.name()).partition() == partition),
                this::replicaOf);
    }

    private int replicaOf(X509Certificate accepted) {
        try {
            return NodeName.parse(Trust.subjectOf(accepted, cluster).name()).replica();
        } catch (CertificateException e) {
            throw new IllegalArgumentException(e);
        }
    }

    SslHandler calling(Node node) {
        SSLEngine engine = context.createSSLEngine(node.name(), node.port());
        engine.setUseClientMode(true);
        return handler(engine);
    }

    SslHandler answering() {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(true);
        return handler(engine);
    }

    /** Once the handshake is done. */
    Peer peerOf(SslHandler handler) {
        try {
            return Trust.subjectOf(
                    (X509Certificate) handler.engine().getSession().getPeerCertificates()[0], cluster);
        } catch (SSLPeerUnverifiedException | CertificateException e) {
            throw new MalformedException("it has no valid certificate");
        }
    }

    /** Its peers would refuse it for these, and only their logs would say why. */
    private Peer checked(Pem own, X509Certificate[] chain) {
        try {
            chain[0].checkValidity();
        } catch (CertificateExpiredException | CertificateNotYetValidException e) {
            throw own.refusal(
                    "The certificate is valid from " + chain[0].getNotBefore().toInstant() + " to "
                            + chain[0].getNotAfter().toInstant() + "; renew it, or set this machine's clock");
        }
        try {
            authority.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return Trust.subjectOf(chain[0], cluster);
        } catch (CertificateException e) {
            throw own.refusal("The certificate is not valid in this cluster ("
                    + Text.cut(String.valueOf(e.getMessage()), 300) + "); use one that its authority has issued");
        }
    }

    private static SslHandler handler(SSLEngine engine) {
        engine.setEnabledProtocols(new String[] {PROTOCOL});
        return new SslHandler(engine);
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        // PKCS12 would spend a tenth of a second on encrypting the key in memory.
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }
}
