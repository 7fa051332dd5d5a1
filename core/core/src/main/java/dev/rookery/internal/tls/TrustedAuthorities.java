package dev.rookery.internal.tls;

import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the certificates that the authorities in one file have issued, while both are valid. The JDK alone never looks
 * at an authority's own dates, and does not say which certificate has expired, or when. Thread-safe.
 */
final class TrustedAuthorities implements X509TrustManager {
    private interface Check {
        void with(X509TrustManager manager) throws CertificateException;
    }

    private record Anchors(List<X509Certificate> certificates, X509TrustManager manager) {}

    private final PemFile file;
    private final List<X509Certificate> all;
    /** The authorities that were valid at the last check. */
    private volatile @Nullable Anchors latest;

    TrustedAuthorities(PemFile file) {
        this.file = file;
        this.all = file.certificates();
    }

    /** Such as "expired on 2031-05-01T12:00:00Z"; empty while the certificate is valid. */
    static Optional<String> validityProblem(X509Certificate certificate) {
        Instant now = Instant.now();
        Instant start = certificate.getNotBefore().toInstant();
        Instant end = certificate.getNotAfter().toInstant();
        if (now.isBefore(start)) {
            return Optional.of("is not valid before " + start);
        }
        return now.isAfter(end) ? Optional.of("expired on " + end) : Optional.empty();
    }

    /** A clause about the first certificate of the chain or of its authorities that is not valid now. */
    Optional<String> firstValidityProblem(X509Certificate[] chain) {
        Stream<String> ofChain = Arrays.stream(chain)
                .flatMap(link ->
                        validityProblem(link).map(how -> "the certificate " + subject(link) + " " + how).stream());
        // The file may hold a renewed authority beside its old certificate.
        Stream<String> ofIssuers = issuers(chain).anyMatch(TrustedAuthorities::isValid)
                ? Stream.empty()
                : issuers(chain)
                        .flatMap(issuer -> validityProblem(issuer)
                                .map(how -> "the authority " + subject(issuer) + " in " + file.name() + " " + how)
                                .stream());
        return Stream.concat(ofChain, ofIssuers).findFirst();
    }

    /** When a chain that is accepted now will be refused. */
    Instant expiry(X509Certificate[] chain) {
        Stream<Instant> own =
                Arrays.stream(chain).filter(TrustedAuthorities::isValid).map(TrustedAuthorities::end);
        Optional<Instant> authority = issuers(chain)
                .filter(TrustedAuthorities::isValid)
                .map(TrustedAuthorities::end)
                .max(Instant::compareTo);
        return Stream.concat(own, authority.stream()).min(Instant::compareTo).orElse(end(chain[0]));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        check(chain, manager -> manager.checkClientTrusted(chain, type));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        check(chain, manager -> manager.checkServerTrusted(chain, type));
    }

    /** Includes expired authorities, so that a peer still shows its certificate and the refusal can give the reason. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return all.toArray(X509Certificate[]::new);
    }

    private void check(X509Certificate[] chain, Check check) throws CertificateException {
        try {
            check.with(validAnchors().manager());
        } catch (CertificateException e) {
            String unknown = "no authority in " + file.name() + " has issued the certificate " + subject(chain[0]);
            throw new CertificateException(
                    firstValidityProblem(chain).orElse(issuers(chain).findAny().isEmpty() ? unknown : e.getMessage()),
                    e);
        }
    }

    private Anchors validAnchors() throws CertificateException {
        List<X509Certificate> valid =
                all.stream().filter(TrustedAuthorities::isValid).toList();
        if (valid.isEmpty()) {
            throw new CertificateException("no authority in " + file.name() + " is valid now");
        }
        Anchors anchors = latest;
        if (anchors == null || !anchors.certificates().equals(valid)) {
            anchors = new Anchors(valid, managerOf(valid));
            latest = anchors;
        }
        return anchors;
    }

    private Stream<X509Certificate> issuers(X509Certificate[] chain) {
        return all.stream()
                .filter(authority -> Arrays.stream(chain)
                        .anyMatch(link -> link.getIssuerX500Principal().equals(authority.getSubjectX500Principal())));
    }

    private static X509TrustManager managerOf(List<X509Certificate> anchors) throws CertificateException {
        try {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            for (X509Certificate anchor : anchors) {
                store.setCertificateEntry("authority-" + store.size(), anchor);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new CertificateException(e);
        }
    }

    private static boolean isValid(X509Certificate certificate) {
        return validityProblem(certificate).isEmpty();
    }

    private static Instant end(X509Certificate certificate) {
        return certificate.getNotAfter().toInstant();
    }

    private static String subject(X509Certificate certificate) {
        return MessageText.quote(certificate.getSubjectX500Principal().getName());
    }
}
