package dev.rookery.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Finds a {@link MemoryStore}'s entries by key. Readers take no lock, and writers lock one segment.
 *
 * <p>The table grows and shrinks by linear hashing (Litwin, 1980), one segment of a few thousand entries at a time. A
 * {@code ConcurrentHashMap} would cost 24 bytes more for each entry, rehash all of them at once, and never shrink.
 */
final class HashIndex {
    private static final int BUCKET_BITS = 11;
    private static final int BUCKETS = 1 << BUCKET_BITS;
    private static final int MIN_MEAN_SEGMENT_ENTRIES = BUCKETS;
    private static final int MAX_MEAN_SEGMENT_ENTRIES = BUCKETS * 9 / 8;

    /** Few buckets have more entries. */
    private static final int PREFETCH_STEPS = 3;

    /** The entries whose hashes end in the same bits. Its monitor guards all changes. */
    private static final class Segment {
        final AtomicReferenceArray<@Nullable MemoryEntry> buckets = new AtomicReferenceArray<>(BUCKETS);
        final int index;
        volatile int mask;
        /** Odd while entries move between segments, and for good once this segment has been merged into another. */
        volatile int version;

        Segment(int index, int mask) {
            this.index = index;
            this.mask = mask;
        }

        boolean owns(long hash) {
            return (hash & mask) == index && (version & 1) == 0;
        }

        void link(int bucket, MemoryEntry entry) {
            entry.next = buckets.get(bucket);
            buckets.set(bucket, entry);
        }

        void unlink(int bucket, @Nullable MemoryEntry previous, MemoryEntry entry) {
            if (previous == null) {
                buckets.set(bucket, entry.next);
            } else {
                previous.next = entry.next;
            }
        }
    }

    private final SipHash hasher = SipHash.SECRET;
    private final AtomicLong size = new AtomicLong();
    /** Held by the one thread that may change the directory and the number of segments. */
    private final AtomicBoolean resizing = new AtomicBoolean();
    /** Its length is a power of two, and its lower half has no gaps. */
    private volatile AtomicReferenceArray<@Nullable Segment> directory = new AtomicReferenceArray<>(1);

    private volatile int segments = 1;

    @SuppressWarnings("UnusedVariable") // The store to it keeps the compiler from dropping a prefetch's loads.
    private int prefetched;

    HashIndex() {
        directory.set(0, new Segment(0, 0));
    }

    long hash(byte[] key) {
        return hasher.of(key, 0, key.length);
    }

    @SuppressWarnings("ThreadPriorityCheck") // The yield only saves time, if the writer has lost its core.
    @Nullable
    MemoryEntry find(long hash, byte[] key) {
        while (true) {
            Segment segment = segmentOf(hash);
            int version = segment.version;
            for (MemoryEntry entry = segment.buckets.get(bucketOf(hash)); entry != null; entry = entry.next) {
                if (entry.hash == (int) hash && entry.compareKeyTo(key) == 0) {
                    return entry;
                }
            }
            // A miss counts only if no entry has moved meanwhile.
            if (segment.owns(hash) && segment.version == version) {
                return null;
            }
            Thread.yield();
        }
    }

    /**
     * Brings the keys' entries into the processor's cache. Each pass takes one step for every key, so that its loads do
     * not depend on each other.
     */
    void prefetch(List<byte[]> keys) {
        int count = keys.size();
        long[] hashes = new long[count];
        for (int i = 0; i < count; i++) {
            hashes[i] = hash(keys.get(i));
        }
        @Nullable MemoryEntry[] found = new MemoryEntry[count];
        for (int i = 0; i < count; i++) {
            found[i] = segmentOf(hashes[i]).buckets.get(bucketOf(hashes[i]));
        }
        for (int step = 0; step < PREFETCH_STEPS; step++) {
            for (int i = 0; i < count; i++) {
                MemoryEntry entry = found[i];
                if (entry != null && entry.hash != (int) hashes[i]) {
                    found[i] = entry.next;
                }
            }
        }
        int sum = 0;
        for (MemoryEntry entry : found) {
            sum += entry == null ? 0 : entry.touch();
        }
        prefetched = sum;
    }

    /** Adds an entry whose key is absent. */
    void add(long hash, MemoryEntry entry) {
        while (true) {
            Segment segment = segmentOf(hash);
            synchronized (segment) {
                if (segment.owns(hash)) {
                    segment.link(bucketOf(hash), entry);
                    break;
                }
            }
        }
        resizeFor(size.incrementAndGet());
    }

    /** Removes an entry that is present. */
    void remove(long hash, MemoryEntry entry) {
        while (true) {
            Segment segment = segmentOf(hash);
            synchronized (segment) {
                if (segment.owns(hash)) {
                    MemoryEntry previous = null;
                    for (MemoryEntry at = segment.buckets.get(bucketOf(hash)); at != entry; at = previous.next) {
                        previous = requireNonNull(at);
                    }
                    segment.unlink(bucketOf(hash), previous, entry);
                    break;
                }
            }
        }
        resizeFor(size.decrementAndGet());
    }

    private static int bucketOf(long hash) {
        return (int) (hash >>> (Long.SIZE - BUCKET_BITS));
    }

    /** The segment that owned the hash a moment ago. */
    private Segment segmentOf(long hash) {
        while (true) {
            AtomicReferenceArray<@Nullable Segment> current = directory;
            int mask = current.length() - 1;
            Segment segment = current.get((int) hash & mask);
            if (segment == null) {
                segment = current.get((int) hash & (mask >>> 1));
            }
            if (segment != null) {
                return segment;
            }
        }
    }

    private void resizeFor(long entries) {
        if ((isCrowded(entries) || isSparse(entries)) && resizing.compareAndSet(false, true)) {
            try {
                if (isCrowded(entries)) {
                    split();
                } else if (isSparse(entries)) {
                    merge();
                }
            } finally {
                resizing.set(false);
            }
        }
    }

    private boolean isCrowded(long entries) {
        // The added segment keeps a small table from splitting and merging by turns.
        return entries > (segments + 1L) * MAX_MEAN_SEGMENT_ENTRIES;
    }

    private boolean isSparse(long entries) {
        return segments > 1 && entries < (long) segments * MIN_MEAN_SEGMENT_ENTRIES;
    }

    private void split() {
        int index = segments;
        if (index == directory.length()) {
            resizeDirectory(2 * index);
        }
        int bit = Integer.highestOneBit(index);
        Segment source = requireNonNull(directory.get(index - bit));
        Segment target = new Segment(index, 2 * bit - 1);
        synchronized (source) {
            int version = source.version;
            source.version = version + 1;
            for (int bucket = 0; bucket < BUCKETS; bucket++) {
                MemoryEntry previous = null;
                MemoryEntry entry = source.buckets.get(bucket);
                while (entry != null) {
                    MemoryEntry next = entry.next;
                    if ((entry.hash & bit) == 0) {
                        previous = entry;
                    } else {
                        source.unlink(bucket, previous, entry);
                        target.link(bucket, entry);
                    }
                    entry = next;
                }
            }
            source.mask = target.mask;
            directory.set(index, target);
            source.version = version + 2;
        }
        segments = index + 1;
    }

    private void merge() {
        int index = segments - 1;
        int bit = Integer.highestOneBit(index);
        if (directory.length() > 2 * bit) {
            resizeDirectory(2 * bit);
        }
        Segment source = requireNonNull(directory.get(index));
        Segment target = requireNonNull(directory.get(index - bit));
        synchronized (source) {
            synchronized (target) {
                int version = target.version;
                target.version = version + 1;
                source.version = -1;
                for (int bucket = 0; bucket < BUCKETS; bucket++) {
                    MemoryEntry entry = source.buckets.get(bucket);
                    while (entry != null) {
                        MemoryEntry next = entry.next;
                        target.link(bucket, entry);
                        entry = next;
                    }
                }
                target.mask = bit - 1;
                directory.set(index, null);
                target.version = version + 2;
            }
        }
        segments = index;
    }

    private void resizeDirectory(int length) {
        AtomicReferenceArray<@Nullable Segment> resized = new AtomicReferenceArray<>(length);
        for (int index = 0; index < segments; index++) {
            resized.setPlain(index, directory.get(index));
        }
        directory = resized;
    }
}
