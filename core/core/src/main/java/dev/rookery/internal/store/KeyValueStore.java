package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Where an {@link ObjectStore} keeps its entries: in memory or on disk. Any number of threads may read and write at once,
 * but no two write the same entry at once. The store has no log and no transactions of its own.
 */
public interface KeyValueStore extends KeyValueReader, AutoCloseable {
    /** All entries as they were at one moment. */
    interface Frozen extends AutoCloseable {
        /**
         * Visits each entry from {@code from} (inclusive) to {@code to} (exclusive) once, in any order, until the
         * visitor returns false. Call it once.
         *
         * @return why the view has been lost, or null
         */
        @Nullable
        String forEach(byte[] from, byte[] to, Visitor visitor);

        /** Whether a pause of the visitor would let old values pile up on the heap. */
        default boolean isUrgent() {
            return false;
        }

        /** Whether this view stays intact when the store is frozen again. */
        default boolean allowsAnother() {
            return true;
        }

        @Override
        void close();
    }

    /** Stores an entry, or with null removes one. It never waits for a disk. */
    void put(byte[] key, @Nullable ByteSlice value);

    /** A hint that these entries will soon be read. It never waits for a disk. */
    default void prefetch(List<byte[]> keys) {}

    /** A reader for the event loop: where this store would read its disk, it throws {@link NotCachedError}. */
    default KeyValueReader cached() {
        return this;
    }

    /** Whether the writes that have not reached the disk are within their bound. Writers check this before they write. */
    default boolean hasRoom() {
        return true;
    }

    /** Waits until the store {@linkplain #hasRoom has room}. */
    default void awaitRoom() {}

    /**
     * A view with every write that has ended before this call, and none that begins after it has returned. It may wait
     * for a disk.
     */
    Frozen freeze();

    /** About how many bytes of the heap, or of the disk, the entries take. It never waits for a disk. */
    long usedBytes();

    /**
     * Begins to free the space that removed and replaced entries still take, and does not wait. Closing ends that work.
     *
     * @return completes on any thread, with false if a {@link Frozen} view may have kept some of those entries
     */
    default CompletableFuture<Boolean> compact() {
        return CompletableFuture.completedFuture(true);
    }

    /** Frees the entries. Other threads may still be using the store. */
    @Override
    void close();
}
