package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import org.jspecify.annotations.Nullable;

/**
 * Reads entries that are sorted by their keys' unsigned bytes. Thread-safe. Nobody changes a key or a value once it has
 * been passed in or out. A disk failure, or a read after the store has closed, may be an
 * {@link java.io.UncheckedIOException}.
 */
public interface KeyValueReader {
    /** Receives the entries of a scan. It may read and write the store. */
    interface Visitor {
        /** Returns whether the scan should go on. */
        boolean visit(byte[] key, ByteSlice value);
    }

    @Nullable
    ByteSlice get(byte[] key);

    /**
     * Visits the entries from {@code from} (inclusive) to {@code to} (exclusive), at a cost that follows the number of
     * entries visited. An entry that is written during the scan is seen as it was before or after any such write. Every
     * other entry is seen exactly once.
     */
    void scan(byte[] from, byte[] to, boolean descending, Visitor visitor);
}
