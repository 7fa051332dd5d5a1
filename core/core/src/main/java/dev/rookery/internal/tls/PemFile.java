package dev.rookery.internal.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rookery.internal.util.MessageText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;

/** A file of certificates and keys (RFC 7468). An {@link IllegalArgumentException} names it, and says what is wrong. */
public final class PemFile {
    private static final int MAX_BYTES = 256 << 10;

    /** PKCS #8; or with a kind, PKCS #1 or SEC 1. */
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN ((?:RSA |EC )?PRIVATE KEY)-----([^-]*+)-----END \\1-----");

    private static final Pattern ENCRYPTED_KEY =
            Pattern.compile("-----BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED");
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*+)(-----END CERTIFICATE-----)?");

    private final Path file;
    private final String text;

    private PemFile(Path file, String text) {
        this.file = file;
        this.text = text;
    }

    /** Reads the file. The second argument is the advice that the error gives if the file does not exist. */
    public static PemFile read(Path file, String adviceIfMissing) {
        byte[] content;
        try (InputStream in = Files.newInputStream(file)) {
            content = in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw refusal(file, "There is no such file; " + adviceIfMissing);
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
        return new PemFile(file, new String(content, ISO_8859_1));
    }

    /** The file's certificates, of which there is at least one. */
    public List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            for (MatchResult block : CERTIFICATE.matcher(text).results().toList()) {
                if (block.group(2) == null) {
                    throw new CertificateException("It has no end.");
                }
                certificates.add(certificate(Base64.getMimeDecoder().decode(block.group(1))));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw refusal("A certificate in it is damaged; copy the file again");
        }
        if (certificates.isEmpty()) {
            throw refusal("It has no \"BEGIN CERTIFICATE\"; save the certificate as PEM, in ASCII");
        }
        return certificates;
    }

    /**
     * The private key of the first certificate. The pair is checked here, since otherwise only peers would notice a
     * mismatch.
     */
    public PrivateKey key() {
        PublicKey certified = certificates().get(0).getPublicKey();
        PrivateKey key = decodeKey(certified);
        try {
            if (!PrivateKeys.arePair(certified, key)) {
                throw mismatch();
            }
            return key;
        } catch (GeneralSecurityException | ProviderException | ArithmeticException e) {
            throw refusal("Its key cannot sign for TLS 1.3; use " + PrivateKeys.KINDS);
        }
    }

    /** A key manager that presents the file's certificates and signs with its key. */
    KeyManager keyManager() {
        try {
            // PKCS12 would spend a tenth of a second on encrypting the key in memory.
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("own", key(), new char[0], certificates().toArray(X509Certificate[]::new));
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(store, new char[0]);
            return factory.getKeyManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw refusal("It cannot be used for TLS: " + e.getMessage());
        }
    }

    /** Throws {@link IllegalArgumentException} if the bytes are not DER. */
    static X509Certificate certificate(byte[] encoded) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der(encoded)));
    }

    IllegalArgumentException refusal(String clause) {
        return refusal(file, clause);
    }

    /** The clause, as a sentence about this file. */
    String sentence(String clause) {
        return sentence(file, clause);
    }

    /** The file's path, escaped for use in a message. */
    String name() {
        return MessageText.line(file.toString());
    }

    private PrivateKey decodeKey(PublicKey certified) {
        List<MatchResult> keys = KEY.matcher(text).results().toList();
        if (keys.isEmpty() && ENCRYPTED_KEY.matcher(text).find()) {
            throw refusal("Its key has a password; put the key there without one, as \"openssl pkey\" prints it");
        }
        if (keys.size() != 1) {
            throw refusal(
                    "It must have one \"BEGIN PRIVATE KEY\", \"BEGIN RSA PRIVATE KEY\" or \"BEGIN EC PRIVATE KEY\","
                            + " and has " + keys.size() + "; put the certificate and its key in this one file");
        }
        try {
            byte[] encoded = der(Base64.getMimeDecoder().decode(keys.get(0).group(2)));
            boolean isPkcs8 = keys.get(0).group(1).equals("PRIVATE KEY");
            return KeyFactory.getInstance(certified.getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(isPkcs8 ? encoded : PrivateKeys.toPkcs8(encoded, certified)));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw mismatch();
        }
    }

    private IllegalArgumentException mismatch() {
        return refusal("Its key is damaged, or not that of its first certificate; put the certificate first, with any"
                + " intermediates and its own key after it");
    }

    /**
     * Requires an ASN.1 sequence of definite length. The JDK also accepts indefinite lengths, and recurses into nested
     * ones until the stack overflows.
     */
    private static byte[] der(byte[] der) {
        if (der.length < 2 || der[0] != 0x30 || der[1] == (byte) 0x80) {
            throw new IllegalArgumentException("not DER");
        }
        return der;
    }

    private static IllegalArgumentException refusal(Path file, String clause) {
        return new IllegalArgumentException(sentence(file, clause));
    }

    private static String sentence(Path file, String clause) {
        return MessageText.line(file + ": " + clause + ".");
    }
}
