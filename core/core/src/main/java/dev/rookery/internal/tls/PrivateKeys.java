package dev.rookery.internal.tls;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.RSAKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.Map;

/** The kinds of key that can sign in TLS 1.3, and their older encodings. */
final class PrivateKeys {
    /** The supported kinds of key, for error messages. */
    static final String KINDS = "an EC (P-256, P-384 or P-521), RSA, RSA-PSS, Ed25519 or Ed448 key";

    private static final String PSS = "RSASSA-PSS";

    /** The signature algorithm for each key algorithm. */
    private static final Map<String, String> SIGNATURES =
            Map.of("EC", "SHA256withECDSA", "RSA", "SHA256withRSA", "EdDSA", "EdDSA", PSS, PSS);

    private static final int INTEGER = 0x02;
    private static final int OCTET_STRING = 0x04;
    private static final int SEQUENCE = 0x30;

    private PrivateKeys() {}

    /** The signature algorithm for a key, which is the same for both keys of a pair. */
    static Signature signatureFor(Key key) throws GeneralSecurityException {
        String algorithm = SIGNATURES.get(key.getAlgorithm());
        if (algorithm == null) {
            throw new NoSuchAlgorithmException(key.getAlgorithm());
        }
        Signature signature = Signature.getInstance(algorithm);
        if (algorithm.equals(PSS)) {
            // A key may demand parameters of its own.
            signature.setParameter(
                    key instanceof RSAKey rsa && rsa.getParams() != null
                            ? rsa.getParams()
                            : new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
        }
        return signature;
    }

    /** Whether the two keys are a pair. Throws if the private key cannot sign at all. */
    static boolean arePair(PublicKey certified, PrivateKey key) throws GeneralSecurityException {
        Signature signer = signatureFor(key);
        signer.initSign(key);
        signer.update(certified.getEncoded());
        byte[] signed = signer.sign();
        try {
            Signature verifier = signatureFor(certified);
            verifier.initVerify(certified);
            verifier.update(certified.getEncoded());
            return verifier.verify(signed);
        } catch (GeneralSecurityException ofAnotherSize) {
            return false;
        }
    }

    /**
     * Wraps an RSA key in PKCS #1, or an EC key in SEC 1, as PKCS #8, which is all that the JDK reads. That adds only the
     * identifier of the algorithm, and the public key's encoding begins with the same one.
     */
    static byte[] toPkcs8(byte[] key, PublicKey certified) {
        ByteBuffer publicKey = ByteBuffer.wrap(certified.getEncoded());
        skipHeader(publicKey);
        byte[] algorithm = new byte[skipHeader(publicKey)];
        publicKey.get(algorithm);
        ByteArrayOutputStream fields = new ByteArrayOutputStream();
        fields.writeBytes(der(INTEGER, new byte[] {0}));
        fields.writeBytes(der(SEQUENCE, algorithm));
        fields.writeBytes(der(OCTET_STRING, key));
        return der(SEQUENCE, fields.toByteArray());
    }

    /** Skips a tag and a length, and returns that length. Only for DER that the JDK has written. */
    private static int skipHeader(ByteBuffer der) {
        der.get();
        byte first = der.get();
        if (first >= 0) {
            return first;
        }
        byte[] length = new byte[first & 0x7F];
        der.get(length);
        return new BigInteger(1, length).intValueExact();
    }

    private static byte[] der(int tag, byte[] content) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        int lengthBytes = Math.max(1, Integer.BYTES - Integer.numberOfLeadingZeros(content.length) / Byte.SIZE);
        if (content.length >= 0x80) {
            out.write(0x80 | lengthBytes);
        }
        for (int i = lengthBytes - 1; i >= 0; i--) {
            out.write(content.length >>> (Byte.SIZE * i));
        }
        out.writeBytes(content);
        return out.toByteArray();
    }
}
