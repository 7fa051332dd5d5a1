package dev.rookery.internal.bytes;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** For hashes that must hold against a forger, as those of {@link Hashes} do not. */
public final class Sha256 {
    public static final int BYTES = 32;

    private Sha256() {}

    /** Of the parts, one after the other. */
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
