package dev.rookery.internal.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rookery.internal.wire.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A file of certificates and keys (RFC 7468). An {@link IllegalArgumentException} names it, and says what is wrong. */
public final class Pem {
    private static final int MAX_BYTES = 256 << 10;

    /** By the algorithm of a key. */
    static final Map<String, String> SIGNATURES =
            Map.of("EC", "SHA256withECDSA", "RSA", "SHA256withRSA", "EdDSA", "EdDSA");

    private final Path file;
    private final String text;

    private Pem(Path file, String text) {
        this.file = file;
        this.text = text;
    }

    /** The cure is for a file that is not there. */
    public static Pem read(Path file, String cure) {
        byte[] content;
        try (InputStream in = Files.newInputStream(file)) {
            content = in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw refusal(file, "There is no such file; " + cure);
        } catch (IOException e) {
            throw refusal(
                    file,
                    e instanceof AccessDeniedException
                            ? "This user may not read the file"
                            : "The file cannot be read: " + e.getMessage());
        }
        if (content.length > MAX_BYTES) {
            throw refusal(file, "The file is over 256 KiB; keep only the certificates that the cluster needs");
        }
        return new Pem(file, new String(content, ISO_8859_1));
    }

    /** At least one. */
    public List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            for (String block : blocks("CERTIFICATE")) {
                certificates.add(certificate(Base64.getMimeDecoder().decode(block)));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw refusal("A certificate in it is damaged; copy the file again");
        }
        if (certificates.isEmpty()) {
            throw refusal("It has no \"BEGIN CERTIFICATE\"; save the certificate as PEM, in ASCII");
        }
        return certificates;
    }

    /** That of the first certificate. */
    public PrivateKey key() {
        PublicKey certified = certificates().get(0).getPublicKey();
        List<String> keys = blocks("PRIVATE KEY");
        if (keys.size() != 1) {
            throw refusal("It must have one \"BEGIN PRIVATE KEY\"; add the key in PKCS #8, without a password");
        }
        try {
            PrivateKey key = KeyFactory.getInstance(certified.getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(der(Base64.getMimeDecoder().decode(keys.get(0)))));
            requirePair(certified, key);
            return key;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw refusal("Its key is damaged, or not that of its certificate; copy the file again");
        }
    }

    /** An {@link IllegalArgumentException} says that it is not in DER. */
    static X509Certificate certificate(byte[] encoded) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der(encoded)));
    }

    IllegalArgumentException refusal(String clause) {
        return refusal(file, clause);
    }

    /** Otherwise only its peers would notice. A key of a rarer kind is left to them. */
    private static void requirePair(PublicKey certified, PrivateKey key) throws GeneralSecurityException {
        String algorithm = SIGNATURES.get(key.getAlgorithm());
        if (algorithm != null) {
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            signature.update(certified.getEncoded());
            byte[] signed = signature.sign();
            signature.initVerify(certified);
            signature.update(certified.getEncoded());
            if (!signature.verify(signed)) {
                throw new InvalidKeyException();
            }
        }
    }

    private List<String> blocks(String label) {
        return Pattern.compile("-----BEGIN " + label + "-----([^-]*+)-----END " + label + "-----")
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    /** A sequence with a length. The JDK also takes one without, and follows those within it until the stack runs out. */
    private static byte[] der(byte[] der) {
        if (der.length < 2 || der[0] != 0x30 || der[1] == (byte) 0x80) {
            throw new IllegalArgumentException("not DER");
        }
        return der;
    }

    private static IllegalArgumentException refusal(Path file, String clause) {
        return new IllegalArgumentException(Text.line(file + ": " + clause + "."));
    }
}
