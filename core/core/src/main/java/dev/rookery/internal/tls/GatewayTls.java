package dev.rookery.internal.tls;

import dev.rookery.internal.consensus.Credentials;
import io.netty.handler.ssl.SslHandler;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** TLS on a port for another system's clients, whose certificates are not the cluster's. Thread-safe. */
public final class GatewayTls {
    private static final String[] PROTOCOLS = {Credentials.PROTOCOL, "TLSv1.2"};

    private final PemFile own;
    private final X509Certificate certificate;
    private final KeyManager keys;
    private final TrustedAuthorities clients;
    private final boolean demandsCertificates;

    /**
     * An {@link IllegalArgumentException} says what is wrong with the files.
     *
     * @param clientAuthority null if clients need no certificate
     */
    public GatewayTls(Path certificateAndKey, @Nullable Path clientAuthority) {
        own = PemFile.read(certificateAndKey, "have \"rookery certificate --role gateway\" make it");
        certificate = own.certificates().get(0);
        keys = own.keyManager();
        demandsCertificates = clientAuthority != null;
        PemFile trusted = clientAuthority == null
                ? own
                : PemFile.read(clientAuthority, "name the certificate of the clients' authority");
        clients = new TrustedAuthorities(trusted);
        refusal().ifPresent(why -> {
            throw new IllegalArgumentException(why);
        });
        List<X509Certificate> authorities = trusted.certificates();
        if (authorities.stream()
                .allMatch(one -> TrustedAuthorities.validityProblem(one).isPresent())) {
            throw trusted.refusal("The authority "
                    + TrustedAuthorities.validityProblem(authorities.get(0)).orElseThrow() + "; " + Tls.RENEW);
        }
    }

    /** Why the port must refuse all connections now, if it must. Not every client checks a certificate's dates. */
    public Optional<String> refusal() {
        return TrustedAuthorities.validityProblem(certificate)
                .map(how -> own.sentence("The certificate " + how + "; " + Tls.RENEW));
    }

    /** A handler for one connection. */
    public SslHandler newHandler() {
        SSLEngine engine = Credentials.contextForOneConnection(keys, clients).createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(demandsCertificates);
        engine.setEnabledProtocols(PROTOCOLS);
        return new SslHandler(engine);
    }
}
