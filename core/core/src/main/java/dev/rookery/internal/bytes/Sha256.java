package dev.rookery.internal.bytes;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** SHA-256, for hashes that must resist forgery. {@link Hashes} does not. */
public final class Sha256 {
    public static final int BYTES = 32;

    private Sha256() {}

    /** The hash of the concatenated parts. */
    public static ByteSlice of(ByteSlice... parts) {
        MessageDigest digest = digest();
        for (ByteSlice part : parts) {
            digest.update(part.array(), part.offset(), part.length());
        }
        return ByteSlice.of(digest.digest());
    }

    public static MessageDigest digest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256.", e);
        }
    }
}
