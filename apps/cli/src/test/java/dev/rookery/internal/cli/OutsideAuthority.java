package dev.rookery.internal.cli;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.concurrent.atomic.AtomicLong;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** An authority other than Rookery's own, which issues certificates for any key and any dates. */
final class OutsideAuthority {
    /** Whole seconds, as a certificate holds them. */
    record Validity(Instant from, Instant to) {
        static final Validity LONG = of(Duration.ofDays(-2), Duration.ofDays(2));
        static final Validity PAST = of(Duration.ofDays(-2), Duration.ofDays(-1));
        static final Validity FUTURE = of(Duration.ofDays(1), Duration.ofDays(2));

        /** From now. */
        static Validity of(Duration from, Duration to) {
            Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
            return new Validity(now.plus(from), now.plus(to));
        }
    }

    private final X500Name name;
    private final KeyPair keys;
    private final AtomicLong serials = new AtomicLong();

    OutsideAuthority(String name) throws GeneralSecurityException {
        this.name = new X500Name("CN=" + name);
        this.keys = newKeys("secp256r1");
    }

    /** By the name of a curve or an algorithm. */
    static KeyPair newKeys(String kind) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(kind.startsWith("secp") ? "EC" : kind);
        if (kind.startsWith("secp")) {
            generator.initialize(new ECGenParameterSpec(kind));
        } else if (!kind.startsWith("Ed")) {
            generator.initialize(2048);
        }
        return generator.generateKeyPair();
    }

    static String pem(String label, byte[] content) throws IOException {
        StringWriter text = new StringWriter();
        try (PemWriter out = new PemWriter(text)) {
            out.writeObject(new PemObject(label, content));
        }
        return text.toString();
    }

    /** Its own, in PEM. */
    String certificate(Validity validity) throws IOException, OperatorCreationException {
        return sign(
                name,
                keys.getPublic(),
                validity,
                Extension.create(Extension.basicConstraints, true, new BasicConstraints(true)));
    }

    String certify(String subject, PublicKey key, Validity validity) throws IOException, OperatorCreationException {
        return sign(
                new X500Name(subject),
                key,
                validity,
                Extension.create(Extension.basicConstraints, true, new BasicConstraints(false)));
    }

    String certifyForClients(String subject, PublicKey key) throws IOException, OperatorCreationException {
        ExtendedKeyUsage usage = new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth);
        return sign(
                new X500Name(subject), key, Validity.LONG, Extension.create(Extension.extendedKeyUsage, false, usage));
    }

    /** Writes NAME.pem, with the certificate and the key. */
    Path issue(Path directory, String cluster, String name, KeyPair pair, Validity validity)
            throws IOException, OperatorCreationException {
        String role = name.matches("p\\dr\\d") ? "replica" : "client";
        return Files.writeString(
                directory.resolve(name + ".pem"),
                certify("O=" + cluster + ",OU=" + role + ",CN=" + name, pair.getPublic(), validity)
                        + pem("PRIVATE KEY", pair.getPrivate().getEncoded()));
    }

    @SuppressWarnings("JavaUtilDate") // Bouncy Castle takes no other.
    private String sign(X500Name subject, PublicKey key, Validity validity, Extension extension)
            throws IOException, OperatorCreationException {
        return pem(
                "CERTIFICATE",
                new JcaX509v3CertificateBuilder(
                                name,
                                BigInteger.valueOf(serials.incrementAndGet()),
                                Date.from(validity.from()),
                                Date.from(validity.to()),
                                subject,
                                key)
                        .addExtension(extension)
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
                        .getEncoded());
    }
}
