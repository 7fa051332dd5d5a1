package dev.rookery.internal.bftsmart.byzantine;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The SHA-256 of an entry, on which replicas vote. */
record EntryHash(long first, long second, long third, long fourth) {
    static final int BYTES = 32;

    static EntryHash of(byte[] content) {
        try {
            return from(MessageDigest.getInstance("SHA-256").digest(content));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    static EntryHash from(byte[] bytes) {
        return read(ByteBuffer.wrap(bytes));
    }

    static EntryHash read(ByteBuffer in) {
        return new EntryHash(in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }

    byte[] bytes() {
        return ByteBuffer.allocate(BYTES)
                .putLong(first)
                .putLong(second)
                .putLong(third)
                .putLong(fourth)
                .array();
    }
}
