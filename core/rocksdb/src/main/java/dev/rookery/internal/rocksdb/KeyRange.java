package dev.rookery.internal.rocksdb;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys from {@code from} (inclusive) to {@code to} (exclusive), and the direction in which a scan visits them. */
@SuppressWarnings("ArrayRecordComponent") // Ranges are never compared, and keys never change.
record KeyRange(byte[] from, byte[] to, boolean descending) {
    /** The least key that is greater than the given one. */
    static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    boolean isEmpty() {
        return Arrays.compareUnsigned(from, to) >= 0;
    }

    boolean isSameAs(KeyRange other) {
        return Arrays.equals(from, other.from) && Arrays.equals(to, other.to);
    }

    /** The first key that a scan could visit. Null if there is none, since below most keys there is no greatest. */
    byte @Nullable [] firstKey() {
        if (!descending) {
            return from;
        }
        return to.length > 0 && to[to.length - 1] == 0 ? Arrays.copyOf(to, to.length - 1) : null;
    }

    boolean contains(byte[] key) {
        return Arrays.compareUnsigned(from, key) <= 0 && Arrays.compareUnsigned(key, to) < 0;
    }

    /** Compares two keys in the order of the scan. */
    int compare(byte[] first, byte[] second) {
        return descending ? Arrays.compareUnsigned(second, first) : Arrays.compareUnsigned(first, second);
    }

    /** The part that a scan passes before it comes to the key. */
    KeyRange before(byte[] key) {
        return descending ? new KeyRange(successor(key), to, true) : new KeyRange(from, key, false);
    }

    /** The part that a scan has passed when it has visited the key. */
    KeyRange through(byte[] key) {
        return descending ? new KeyRange(key, to, true) : new KeyRange(from, successor(key), false);
    }

    /** What is left when a scan has passed the given first part. */
    KeyRange after(KeyRange passed) {
        return descending ? new KeyRange(from, passed.from, true) : new KeyRange(passed.to, to, false);
    }
}
