package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.tls.PemFile;
import dev.rookery.internal.tls.Tls;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A cluster's private certificate authority, with keys on the curve P-256. */
final class CertificateAuthority {
    /** What a certificate is for. */
    enum Role {
        CLIENT(KeyPurposeId.id_kp_clientAuth),
        ADMIN(KeyPurposeId.id_kp_clientAuth),
        REPLICA(KeyPurposeId.id_kp_clientAuth, KeyPurposeId.id_kp_serverAuth),

        /** An HTTP gateway's connections to the cluster, on which it acts for its clients. */
        PROXY(KeyPurposeId.id_kp_clientAuth),

        /** A gateway's own port. The cluster itself does not accept it. */
        GATEWAY(KeyPurposeId.id_kp_serverAuth);

        @SuppressWarnings("ImmutableEnumChecker") // Nothing changes it.
        private final ExtendedKeyUsage usage;

        Role(KeyPurposeId... purposes) {
            usage = new ExtendedKeyUsage(purposes);
        }
    }

    /**
     * The authority's key file. It lies beside cluster.yaml, outside the directory that is copied to other machines.
     */
    static final String FILE = "authority.pem";

    /** A constant, so that reading it does not load Bouncy Castle, whose signed jars would slow every command's start. */
    static final int DEFAULT_DAYS = 825;

    static final Duration DEFAULT_LIFETIME = Duration.ofDays(DEFAULT_DAYS);

    private static final Duration OWN_LIFETIME = Duration.ofDays(7305);

    /** For machines whose clocks are behind. */
    private static final Duration BACKDATING = Duration.ofDays(1);

    private final String cluster;
    private final X509Certificate certificate;
    private final PrivateKey key;

    private CertificateAuthority(String cluster, X509Certificate certificate, PrivateKey key) {
        this.cluster = cluster;
        this.certificate = certificate;
        this.key = key;
    }

    /** Creates an authority. Writes its key and certificate to the file, and the certificate alone to the directory. */
    static CertificateAuthority create(String cluster, Path file, Path directory) {
        try {
            KeyPair keys = newKeys();
            X500Name name = subject(cluster, "authority", "authority");
            X509Certificate certificate = sign(
                    draft(name, name, keys, OWN_LIFETIME)
                            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)),
                    keys.getPrivate());
            writeSecret(file, certificate, keys.getPrivate());
            Files.createDirectories(directory);
            Files.writeString(
                    Files.createFile(Tls.file(directory, Tls.AUTHORITY)),
                    pem("CERTIFICATE", certificate.getEncoded()),
                    US_ASCII);
            return new CertificateAuthority(cluster, certificate, keys.getPrivate());
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw failure(file, e);
        }
    }

    static CertificateAuthority open(String cluster, Path file) {
        PemFile pem = PemFile.read(file, "run this where the authority's key is, or name it with --authority");
        X509Certificate certificate = pem.certificates().get(0);
        if (certificate.getBasicConstraints() < 0
                || !certificate.getPublicKey().getAlgorithm().equals("EC")) {
            throw new UsageException(
                    file + " is not an authority that \"rookery init --tls\" has made; name that one.");
        }
        return new CertificateAuthority(cluster, certificate, pem.key());
    }

    /** Writes a new key and its certificate to NAME.pem, and returns that file. */
    Path issue(Path directory, String name, Role role, List<String> hosts, Duration lifetime) {
        Path file = Tls.file(directory, name);
        try {
            KeyPair keys = newKeys();
            X509v3CertificateBuilder draft = draft(
                            X500Name.getInstance(
                                    certificate.getSubjectX500Principal().getEncoded()),
                            subject(cluster, EnumNames.of(role), name),
                            keys,
                            lifetime)
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(Extension.extendedKeyUsage, false, role.usage)
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(certificate.getPublicKey()));
            if (!hosts.isEmpty()) {
                draft.addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(hosts.stream()
                                .map(CertificateAuthority::alternativeName)
                                .toArray(GeneralName[]::new)));
            }
            writeSecret(file, sign(draft, key), keys.getPrivate());
            return file;
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw failure(file, e);
        }
    }

    @SuppressWarnings("JavaUtilDate") // Bouncy Castle accepts only Date.
    private static X509v3CertificateBuilder draft(X500Name issuer, X500Name subject, KeyPair keys, Duration lifetime)
            throws IOException, GeneralSecurityException {
        Instant now = Instant.now();
        return new JcaX509v3CertificateBuilder(
                        issuer,
                        new BigInteger(127, new SecureRandom()).add(BigInteger.ONE),
                        Date.from(now.minus(BACKDATING)),
                        Date.from(now.plus(lifetime)),
                        subject,
                        keys.getPublic())
                .addExtension(
                        Extension.subjectKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createSubjectKeyIdentifier(keys.getPublic()));
    }

    private static X509Certificate sign(X509v3CertificateBuilder draft, PrivateKey key)
            throws GeneralSecurityException, OperatorCreationException {
        return new JcaX509CertificateConverter()
                .getCertificate(draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key)));
    }

    private static X500Name subject(String cluster, String role, String name) {
        return new X500NameBuilder()
                .addRDN(BCStyle.O, cluster)
                .addRDN(BCStyle.OU, role)
                .addRDN(BCStyle.CN, name)
                .build();
    }

    private static GeneralName alternativeName(String host) {
        boolean address = NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
        return new GeneralName(address ? GeneralName.iPAddress : GeneralName.dNSName, host);
    }

    private static KeyPair newKeys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        return generator.generateKeyPair();
    }

    private static void writeSecret(Path file, X509Certificate certificate, PrivateKey key)
            throws IOException, GeneralSecurityException {
        if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } else {
            Files.createFile(file);
        }
        Files.writeString(
                file, pem("CERTIFICATE", certificate.getEncoded()) + pem("PRIVATE KEY", key.getEncoded()), US_ASCII);
    }

    private static String pem(String label, byte[] content) throws IOException {
        StringWriter text = new StringWriter();
        try (PemWriter out = new PemWriter(text)) {
            out.writeObject(new PemObject(label, content));
        }
        return text.toString();
    }

    private static RuntimeException failure(Path file, Exception cause) {
        return cause instanceof FileAlreadyExistsException exists
                ? new UsageException(exists.getFile() + " already exists; to replace it, move it away first.")
                : new CliException("Cannot write " + file + " ("
                        + (cause instanceof IOException fault ? DurableFiles.reason(fault) : cause.getMessage())
                        + "); choose a directory that you can write to.");
    }
}
