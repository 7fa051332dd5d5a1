package dev.rookery.internal.tls;

import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.util.MessageText;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Accepts a certificate that the cluster's authority has issued, and whose subject is the expected one. A subject is
 * {@code O=cluster, OU=role, CN=name}. Host names are not checked, so a node can move.
 */
final class ClusterTrustManager extends X509ExtendedTrustManager {
    /** Decides whether a peer is the expected one. The engine is null if the TLS provider does not pass it. */
    interface PeerFilter {
        boolean test(PeerIdentity peer, @Nullable SSLEngine engine);
    }

    private static final List<PeerIdentity.Role> ROLES = List.of(
            PeerIdentity.Role.CLIENT, PeerIdentity.Role.ADMIN, PeerIdentity.Role.REPLICA, PeerIdentity.Role.PROXY);

    private final X509TrustManager authority;
    private final String cluster;
    private final Supplier<Optional<String>> ownValidityProblem;
    private final PeerFilter peerFilter;

    /**
     * @param ownValidityProblem says if this end's own certificate is not valid now, which a peer would report only by a TLS
     *     alert
     */
    ClusterTrustManager(
            X509TrustManager authority,
            String cluster,
            Supplier<Optional<String>> ownValidityProblem,
            PeerFilter peerFilter) {
        this.ownValidityProblem = ownValidityProblem;
        this.authority = authority;
        this.cluster = cluster;
        this.peerFilter = peerFilter;
    }

    static PeerIdentity subjectOf(X509Certificate certificate, String cluster) throws CertificateException {
        String subject = certificate.getSubjectX500Principal().getName();
        try {
            LdapName parts = new LdapName(subject);
            String name = only(parts, "CN");
            String unit = only(parts, "OU");
            PeerIdentity.Role role = ROLES.stream()
                    .filter(known -> EnumNames.of(known).equals(unit))
                    .findFirst()
                    .orElseThrow(InvalidNameException::new);
            if (!only(parts, "O").equals(cluster) || name.isEmpty() || name.length() > PeerIdentity.MAX_NAME_CHARS) {
                throw new InvalidNameException();
            }
            return new PeerIdentity(
                    role,
                    role == PeerIdentity.Role.REPLICA ? NodeName.parse(name).toString() : name);
        } catch (InvalidNameException | IllegalArgumentException e) {
            throw new CertificateException(
                    "the subject " + MessageText.quote(subject) + " is not a client, admin or replica of the cluster "
                            + MessageText.quote(cluster),
                    e);
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, @Nullable SSLEngine engine)
            throws CertificateException {
        checkOwn();
        authority.checkClientTrusted(chain, type);
        checkSubject(chain[0], engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, @Nullable SSLEngine engine)
            throws CertificateException {
        checkOwn();
        authority.checkServerTrusted(chain, type);
        checkSubject(chain[0], engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        checkClientTrusted(chain, type, (SSLEngine) null);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        checkServerTrusted(chain, type, (SSLEngine) null);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authority.getAcceptedIssuers();
    }

    private void checkOwn() throws CertificateException {
        Optional<String> problem = ownValidityProblem.get();
        if (problem.isPresent()) {
            throw new CertificateException(problem.get());
        }
    }

    private void checkSubject(X509Certificate certificate, @Nullable SSLEngine engine) throws CertificateException {
        PeerIdentity peer = subjectOf(certificate, cluster);
        if (!peerFilter.test(peer, engine)) {
            throw new CertificateException("the " + EnumNames.of(peer.role()) + " certificate of "
                    + MessageText.quote(peer.name()) + " is not the one expected here");
        }
    }

    private static String only(LdapName subject, String type) throws InvalidNameException {
        List<Object> values = subject.getRdns().stream()
                .filter(part -> part.getType().equalsIgnoreCase(type))
                .map(part -> part.getValue())
                .toList();
        if (values.size() != 1 || !(values.get(0) instanceof String value)) {
            throw new InvalidNameException();
        }
        return value;
    }
}
