package dev.rookery.internal.tls;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.bytes.MessageText;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.consensus.Credentials;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import io.netty.handler.ssl.SslHandler;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** One process's side of mutual TLS 1.3: its own certificate, and the authority that vouches for the others. */
public final class Tls {
    /** The authority's certificate, in the directory that also has a file for each identity. */
    public static final String AUTHORITY = "ca";

    /** The cure for a certificate that is not valid now. */
    static final String RENEW = "renew it, or set this machine's clock";

    private final String cluster;
    private final PemFile own;
    private final X509Certificate[] chain;
    private final KeyManager keys;
    private final TrustedAuthorities authority;
    private final PeerIdentity self;
    private final Instant expiry;
    private final ClusterTrustManager trust;

    private Tls(String cluster, PemFile own, PemFile trusted) {
        this.cluster = cluster;
        this.own = own;
        chain = own.certificates().toArray(X509Certificate[]::new);
        keys = own.keyManager();
        authority = new TrustedAuthorities(trusted);
        self = checkOwn();
        expiry = authority.expiry(chain);
        // A caller gives its engine the node's name for a host.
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

    public PeerIdentity self() {
        return self;
    }

    /** When its own certificate ends, or one that vouches for it if that is sooner. */
    public Instant expiry() {
        return expiry;
    }

    /** A sentence with the file and the date, if its own certificate or one that vouches for it is no longer valid. */
    public Optional<String> lapse() {
        return ownLapse().map(clause -> clause + "; renew it, and restart the process.");
    }

    /** For a replica. An {@link IllegalArgumentException} says that its peers could not connect to it, nor it to them. */
    public void requireHandshakeWithItself() {
        try {
            InMemoryHandshake.run(clientEngine(self.name()), serverEngine());
        } catch (SSLException e) {
            throw own.refusal(
                    "A TLS 1.3 handshake with it fails (" + MessageText.cut(String.valueOf(e.getMessage()), 300)
                            + "); a replica needs a certificate for servers and clients, with " + PrivateKeys.KINDS);
        }
    }

    /** A new one, for one thread. */
    public Signer signer() {
        return new CertificateSigner(cluster, self, own, authority);
    }

    /** For the engine of a partition, which talks to that partition's replicas only. */
    public Credentials within(int partition) {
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

    public SslHandler calling(Node node) {
        return new SslHandler(clientEngine(node.name()));
    }

    public SslHandler answering() {
        return new SslHandler(serverEngine());
    }

    /** Once the handshake is done. */
    public PeerIdentity peerOf(SslHandler handler) {
        try {
            return ClusterTrustManager.subjectOf(
                    (X509Certificate) handler.engine().getSession().getPeerCertificates()[0], cluster);
        } catch (SSLPeerUnverifiedException | CertificateException e) {
            throw new MalformedException("it has no valid certificate");
        }
    }

    /** Its peers would refuse it for these, and only their logs would say why. */
    private PeerIdentity checkOwn() {
        try {
            authority.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return ClusterTrustManager.subjectOf(chain[0], cluster);
        } catch (CertificateException e) {
            String cause = MessageText.cut(String.valueOf(e.getMessage()), 500);
            throw own.refusal(
                    authority.firstLapse(chain).isPresent()
                            ? "It is not valid now, as " + cause + "; " + RENEW
                            : "The certificate is not valid in this cluster (" + cause
                                    + "); use one that its authority has issued");
        }
    }

    private Optional<String> ownLapse() {
        if (authority.firstLapse(chain).isEmpty()) {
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

    private ClusterTrustManager trust(ClusterTrustManager.Wish wish) {
        return new ClusterTrustManager(authority, cluster, this::ownLapse, wish);
    }

    private SSLEngine clientEngine(String node) {
        SSLEngine engine = Credentials.contextForOneConnection(keys, trust).createSSLEngine(node, -1);
        engine.setUseClientMode(true);
        engine.setEnabledProtocols(new String[] {Credentials.PROTOCOL});
        return engine;
    }

    private SSLEngine serverEngine() {
        SSLEngine engine = Credentials.contextForOneConnection(keys, trust).createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {Credentials.PROTOCOL});
        return engine;
    }
}
