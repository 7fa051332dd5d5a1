package dev.rookery.internal.rocksdb;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Ranges of keys that scans have found to hold no entries. A removed entry stays in the way of scans until a compaction
 * drops it, so without these ranges each look at the head of a queue would pass everything that has been taken from it.
 * Thread-safe.
 */
final class EmptyRanges {
    private static final int RECENT_INSERTIONS = 1024;
    private static final int OVERHEAD_BYTES = 96;

    private final long maxBytes;
    /** The end (exclusive) of each range by its start. No two ranges overlap or touch. */
    private final NavigableMap<byte[], byte[]> ends = new TreeMap<>(Arrays::compareUnsigned);

    private final byte[][] recent = new byte[RECENT_INSERTIONS][];
    private volatile long insertions;
    private long bytes;
    /** Stays set if a handler's stack overflows in the middle of a change, after which the map cannot be trusted. */
    private boolean changing;

    EmptyRanges(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** A scan takes this number before it reads anything, and passes it to {@link #add}. */
    long insertions() {
        return insertions;
    }

    /** The range without the part at its beginning that is known to be empty. */
    synchronized KeyRange trim(KeyRange range) {
        clearIfUnsound();
        if (range.descending()) {
            Map.Entry<byte[], byte[]> known = ends.lowerEntry(range.to());
            return known != null && Arrays.compareUnsigned(known.getValue(), range.to()) >= 0
                    ? new KeyRange(range.from(), known.getKey(), true)
                    : range;
        }
        Map.Entry<byte[], byte[]> known = ends.floorEntry(range.from());
        return known != null && Arrays.compareUnsigned(known.getValue(), range.from()) > 0
                ? new KeyRange(known.getValue(), range.to(), false)
                : range;
    }

    /** Records that a scan has found nothing in the range, up to the first key that has been inserted meanwhile. */
    synchronized void add(KeyRange found, long insertionsBefore) {
        if (insertions - insertionsBefore > RECENT_INSERTIONS) {
            return;
        }
        KeyRange range = found;
        for (long next = insertionsBefore; next < insertions; next++) {
            byte[] key = recent[(int) (next % RECENT_INSERTIONS)];
            range = range.contains(key) ? range.before(key) : range;
        }
        if (range.isEmpty()) {
            return;
        }
        clearIfUnsound();
        changing = true;
        byte[] from = range.from();
        byte[] to = range.to();
        for (Map.Entry<byte[], byte[]> met = ends.floorEntry(to);
                met != null && Arrays.compareUnsigned(met.getValue(), from) >= 0;
                met = ends.floorEntry(to)) {
            remove(met);
            from = Arrays.compareUnsigned(met.getKey(), from) < 0 ? met.getKey() : from;
            to = Arrays.compareUnsigned(met.getValue(), to) > 0 ? met.getValue() : to;
        }
        put(from, to);
        changing = bytes > maxBytes;
    }

    /** Call it once scans can see the new entry. */
    synchronized void inserted(byte[] key) {
        long count = insertions;
        recent[(int) (count % RECENT_INSERTIONS)] = key;
        insertions = count + 1;
        clearIfUnsound();
        Map.Entry<byte[], byte[]> known = ends.floorEntry(key);
        if (known != null && Arrays.compareUnsigned(key, known.getValue()) < 0) {
            changing = true;
            remove(known);
            put(known.getKey(), key);
            put(KeyRange.successor(key), known.getValue());
            changing = bytes > maxBytes;
        }
    }

    /** A map that has outgrown its bound is cleared too. That costs each queue one slow scan. */
    private void clearIfUnsound() {
        if (changing) {
            ends.clear();
            bytes = 0;
            changing = false;
        }
    }

    private void put(byte[] from, byte[] to) {
        if (Arrays.compareUnsigned(from, to) < 0) {
            ends.put(from, to);
            bytes += OVERHEAD_BYTES + from.length + to.length;
        }
    }

    private void remove(Map.Entry<byte[], byte[]> range) {
        ends.remove(range.getKey());
        bytes -= OVERHEAD_BYTES + range.getKey().length + range.getValue().length;
    }
}
