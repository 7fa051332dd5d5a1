package dev.rookery.internal.tls;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.consensus.Credentials;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import dev.rookery.internal.util.MessageText;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One process's side of mutual TLS 1.3: its own certificate, and the certificate authority that it trusts. */
public final class Tls {
    /** The name of the authority's certificate file, in the directory that also has a file for each identity. */
    public static final String AUTHORITY = "ca";

    /** The advice for a certificate that is not valid now. */
    static final String RENEW = "renew it, or set this machine's clock";

    private final String cluster;
    private final PemFile own;
    private final X509Certificate[] chain;
    private final KeyManager keys;
    private final TrustedAuthorities authority;
    private final PeerIdentity self;
    private final Instant expiry;
    private final ClusterTrustManager trust;
    private final @Nullable String proxiedClient;

    private Tls(Tls proxy, String client) {
        cluster = proxy.cluster;
        own = proxy.own;
        chain = proxy.chain;
        keys = proxy.keys;
        authority = proxy.authority;
        self = proxy.self;
        expiry = proxy.expiry;
        trust = proxy.trust;
        proxiedClient = client;
    }

    private Tls(String cluster, PemFile own, PemFile trusted) {
        this.cluster = cluster;
        this.own = own;
        proxiedClient = null;
        chain = own.certificates().toArray(X509Certificate[]::new);
        keys = own.keyManager();
        authority = new TrustedAuthorities(trusted);
        self = checkOwn();
        expiry = authority.expiry(chain);
        // A client sets the name of the node that it dials as its TLS engine's peer host.
        trust = trust((peer, engine) -> engine != null
                && (!engine.getUseClientMode()
                        || peer.equals(new PeerIdentity(PeerIdentity.Role.REPLICA, engine.getPeerHost()))));
    }

    /** Null if the cluster has no TLS. An {@link IllegalArgumentException} says what is wrong with the files. */
    public static @Nullable Tls of(ClusterConfig config) {
        Path directory = config.tls().orElse(null);
        if (directory == null) {
            return null;
        }
        PemFile trusted = PemFile.read(file(directory, AUTHORITY), "copy the authority's certificate there");
        PemFile own = PemFile.read(
                file(directory, config.identity().orElse("client")),
                "copy it there, have \"rookery certificate\" make it, or set another identity");
        return new Tls(config.name(), own, trusted);
    }

    public static Path file(Path directory, String identity) {
        return directory.resolve(identity + ".pem");
    }

    /** The same certificate, for connections that are to count as those of the client with this name. */
    public Tls actingFor(String client) {
        return new Tls(this, client);
    }

    /** See {@link #actingFor}. */
    public Optional<String> proxiedClient() {
        return Optional.ofNullable(proxiedClient);
    }

    public PeerIdentity self() {
        return self;
    }

    /** When this process's certificate expires, or an issuer's certificate if that is sooner. */
    public Instant expiry() {
        return expiry;
    }

    /**
     * A sentence with the file and the date, if this process's certificate or an issuer's certificate is not valid now.
     */
    public Optional<String> validityProblem() {
        return ownValidityProblem().map(clause -> clause + "; renew it, and restart the process.");
    }

    /**
     * Checks that a replica's certificate works for both ends of a handshake. Throws {@link IllegalArgumentException}
     * if not.
     */
    public void requireHandshakeWithItself() {
        try {
            InMemoryHandshake.run(clientEngine(self.name()), serverEngine());
        } catch (SSLException e) {
            throw own.refusal(
                    "A TLS 1.3 handshake with it fails (" + MessageText.truncate(String.valueOf(e.getMessage()), 300)
                            + "); a replica needs a certificate for servers and clients, with " + PrivateKeys.KINDS);
        }
    }

    /** A new signer, which is not thread-safe. */
    public Signer signer() {
        return new CertificateSigner(cluster, self, own, authority);
    }

    /** The credentials for a partition's engine, which accept only that partition's replicas. */
    public Credentials engineCredentials(int partition) {
        return new Credentials(
                keys,
                trust((peer, engine) -> peer.role() == PeerIdentity.Role.REPLICA
                        && NodeName.parse(peer.name()).partition() == partition),
                this::replicaOf);
    }

    private int replicaOf(X509Certificate accepted) {
        try {
            return NodeName.parse(
                            ClusterTrustManager.subjectOf(accepted, cluster).name())
                    .replica();
        } catch (CertificateException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** For one connection to the replica of that name, which must show its own certificate. */
    public SSLEngine clientEngine(String node) {
        return Credentials.newEngine(keys, trust, true, node);
    }

    /** For one incoming connection. */
    public SSLEngine serverEngine() {
        return Credentials.newEngine(keys, trust, false, null);
    }

    /** The identity in the certificate that a peer has shown. A {@link MalformedException} says that there is none. */
    public PeerIdentity peerOf(@Nullable X509Certificate certificate) {
        if (certificate == null) {
            throw new MalformedException("it has no certificate");
        }
        try {
            return ClusterTrustManager.subjectOf(certificate, cluster);
        } catch (CertificateException e) {
            throw new MalformedException("it has no valid certificate");
        }
    }

    /** Checks this process's own certificate. Peers would refuse a bad one, and only their logs would say why. */
    private PeerIdentity checkOwn() {
        try {
            authority.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return ClusterTrustManager.subjectOf(chain[0], cluster);
        } catch (CertificateException e) {
            String cause = MessageText.truncate(String.valueOf(e.getMessage()), 500);
            throw own.refusal(
                    authority.firstValidityProblem(chain).isPresent()
                            ? "It is not valid now, as " + cause + "; " + RENEW
                            : "The certificate is not valid in this cluster (" + cause
                                    + "); use one that its authority has issued");
        }
    }

    private Optional<String> ownValidityProblem() {
        if (authority.firstValidityProblem(chain).isEmpty()) {
            return Optional.empty();
        }
        try {
            // The file may hold an old intermediate that the chain does not need.
            authority.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return Optional.empty();
        } catch (CertificateException e) {
            return Optional.of(own.name() + " is not valid now, as " + e.getMessage());
        }
    }

    private ClusterTrustManager trust(ClusterTrustManager.PeerFilter peerFilter) {
        return new ClusterTrustManager(authority, cluster, this::ownValidityProblem, peerFilter);
    }
}
