package dev.rookery.internal.apps;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The bytes that a request's signature covers, and Ed25519 over them. */
public final class SignedPayload {
    private static final String ALGORITHM = "Ed25519";
    private static final HexFormat HEX = HexFormat.of();
    /** What precedes the 32 bytes of an Ed25519 key in its X.509 encoding (RFC 8410). */
    private static final String X509_PREFIX = "302a300506032b6570032100";
    // Lower case only, so that one key has one address.
    private static final Pattern ADDRESS = Pattern.compile("[0-9a-f]{64}");
    private static final Pattern SIGNATURE = Pattern.compile("[0-9a-f]{128}");

    private SignedPayload() {}

    /**
     * Encodes each part's text in UTF-8, after its length in four bytes, so that no two requests have the same bytes.
     * The purpose names the service, the format's version and the command, so that a signature is valid for no other
     * purpose.
     */
    public static byte[] of(String purpose, Object... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Stream.concat(Stream.of(purpose), Arrays.stream(parts)).forEach(part -> {
            byte[] text = part.toString().getBytes(StandardCharsets.UTF_8);
            // The encoder turns half a surrogate pair into "?", which would give two texts one signature.
            Require.that(
                    new String(text, StandardCharsets.UTF_8).equals(part.toString()),
                    "Signed text must be valid Unicode.");
            out.writeBytes(
                    ByteBuffer.allocate(Integer.BYTES).putInt(text.length).array());
            out.writeBytes(text);
        });
        return out.toByteArray();
    }

    /** The SHA-256 of a payload, in hexadecimal. */
    public static String hash(byte[] payload) {
        try {
            return HEX.formatHex(MessageDigest.getInstance("SHA-256").digest(payload));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256.", e);
        }
    }

    public static String addressOf(PublicKey key) {
        String encoded = HEX.formatHex(key.getEncoded());
        Require.that(encoded.startsWith(X509_PREFIX), "An identity needs an Ed25519 key pair.");
        return encoded.substring(X509_PREFIX.length());
    }

    public static void requireAddress(String address) {
        Require.that(ADDRESS.matcher(address).matches(), "An address is 64 hexadecimal digits in lower case.");
    }

    public static String sign(PrivateKey key, byte[] payload) {
        try {
            Signature signer = Signature.getInstance(ALGORITHM);
            signer.initSign(key);
            signer.update(payload);
            return HEX.formatHex(signer.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("The private key cannot sign with Ed25519.", e);
        }
    }

    /** Throws a {@link SecurityException} unless the holder of that address signed the payload. */
    public static void verify(String address, byte[] payload, String signature) {
        if (!SIGNATURE.matcher(signature).matches() || !verifies(address, payload, HEX.parseHex(signature))) {
            throw new SecurityException("The request was not signed by " + address + ".");
        }
    }

    private static boolean verifies(String address, byte[] payload, byte[] signature) {
        try {
            Signature verifier = Signature.getInstance(ALGORITHM);
            verifier.initVerify(KeyFactory.getInstance(ALGORITHM)
                    .generatePublic(new X509EncodedKeySpec(HEX.parseHex(X509_PREFIX + address))));
            verifier.update(payload);
            return verifier.verify(signature);
        } catch (InvalidKeyException | InvalidKeySpecException | SignatureException notOnTheCurve) {
            return false;
        } catch (NoSuchAlgorithmException e) {
            // An Error stops this replica, where an exception would become a result that its peers do not share.
            throw new AssertionError("This JVM lacks Ed25519.", e);
        }
    }
}
