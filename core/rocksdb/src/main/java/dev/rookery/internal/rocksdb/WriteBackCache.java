package dev.rookery.internal.rocksdb;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Entries, and the absence of entries, on the heap. An entry is <em>dirty</em> from a write until the database has that
 * write, and only a clean entry is evicted. So the database is up to date for every key that is not dirty here.
 * Thread-safe.
 *
 * <p>Eviction is CLOCK, and is left to the store's own thread. Readers therefore maintain no shared lists, which a
 * stack overflow in a handler's read could leave broken.
 */
final class WriteBackCache {
    /** The nodes of both maps, the key's wrapper, the entry, and the headers of two arrays. */
    private static final int ENTRY_OVERHEAD_BYTES = 176;
    /** A clean entry stays in the sorted map for this many flushes, since adding it again is most of a write's cost. */
    private static final int IDLE_FLUSHES = 4;

    private static final int BATCH_BYTES = 512 << 10;
    /** The value of an entry that is being read from the database, or whose read has failed. */
    private static final byte[] UNKNOWN = new byte[0];

    /** Comparable, so that keys which are chosen to collide cost a logarithm at worst. */
    private static final class Key implements Comparable<Key> {
        final byte[] bytes;
        final int hash;

        Key(byte[] bytes) {
            int sum = 0;
            for (byte next : bytes) {
                sum = (sum + next) * 0x9E3779B1;
            }
            this.bytes = bytes;
            this.hash = sum;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key that && Arrays.equals(bytes, that.bytes);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public int compareTo(Key other) {
            return Arrays.compareUnsigned(bytes, other.bytes);
        }
    }

    /** Its monitor guards every change, except to {@link #referenced}. */
    private static final class Entry {
        final Key key;
        volatile byte @Nullable [] value = UNKNOWN;
        /** The number of the flush before which the entry became dirty, or 0 if it is clean. */
        volatile long dirtySince;

        /** The number of the last flush that may find the entry in the sorted map, or 0 if it is not there. */
        long sortedUntil;

        int countedBytes;
        boolean referenced;
        boolean evicted;
        /** Whether the database is known to lack the key, so that a removal need not be written. */
        boolean absentFromDatabase;

        Entry(Key key) {
            this.key = key;
        }
    }

    private final long maxBytes;
    private final ConcurrentHashMap<Key, Entry> entries = new ConcurrentHashMap<>();
    /** Every dirty entry, and clean ones that were written lately. */
    private final ConcurrentNavigableMap<byte[], Entry> written = new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong dirtyBytes = new AtomicLong();
    private final AtomicLong nextFlush = new AtomicLong(1);
    private Iterator<Entry> clockHand = Collections.emptyIterator();

    WriteBackCache(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** The key's value, from the cache or else from the database. A full cache does not keep what it reads. */
    byte @Nullable [] get(byte[] key, Function<byte[], byte @Nullable []> database) {
        Key wrapped = new Key(key);
        Entry entry = entries.get(wrapped);
        if (entry == null && bytes.get() >= maxBytes) {
            return database.apply(key);
        } else if (entry == null) {
            // The entry is in the map before the database is read, so that a write during the read replaces it.
            entry = entry(wrapped);
        } else if (!entry.referenced) {
            entry.referenced = true;
        }
        byte[] value = entry.value;
        if (value != UNKNOWN) {
            return value;
        }
        byte[] stored = database.apply(key);
        synchronized (entry) {
            if (entry.value == UNKNOWN && !entry.evicted) {
                entry.absentFromDatabase = stored == null;
                set(entry, stored);
            }
        }
        return stored;
    }

    /** Stores a value, or with null the removal of one. Returns whether the key is known to have had a value. */
    boolean put(byte[] key, byte @Nullable [] value) {
        Key wrapped = new Key(key);
        while (true) {
            Entry entry = entry(wrapped);
            synchronized (entry) {
                if (!entry.evicted) {
                    byte[] old = entry.value;
                    set(entry, value);
                    if (entry.dirtySince == 0) {
                        entry.dirtySince = nextFlush.get();
                        dirtyBytes.addAndGet(entry.countedBytes);
                        if (entry.sortedUntil == 0) {
                            written.put(entry.key.bytes, entry);
                        }
                        entry.sortedUntil = entry.dirtySince + IDLE_FLUSHES;
                    }
                    return old != null && old != UNKNOWN;
                }
            }
        }
    }

    /** The first of the lately written entries in a range that is not empty. No dirty entry is left out. */
    Page writtenPage(KeyRange range, int maxItems) {
        ConcurrentNavigableMap<byte[], Entry> part = written.subMap(range.from(), range.to());
        Page page = new Page(range, maxItems);
        for (Entry entry : (range.descending() ? part.descendingMap() : part).values()) {
            if (!page.add(entry.key.bytes, entry.value)) {
                break;
            }
        }
        return page;
    }

    long dirtyBytes() {
        return dirtyBytes.get();
    }

    boolean hasRoom() {
        return dirtyBytes.get() < maxBytes / 4 * 3 && bytes.get() < maxBytes + maxBytes / 8;
    }

    /** Entries stay dirty for as long as there is room, since each further write to one is then free. */
    boolean needsFlush() {
        return dirtyBytes.get() >= maxBytes / 8 * 5;
    }

    boolean needsEviction() {
        return bytes.get() >= maxBytes - maxBytes / 16;
    }

    /** Passes every write that has ended before this call to the database, in sorted batches. One thread at a time. */
    void flush(Consumer<List<Page.Item>> database) {
        // Entries that become dirty from now on are left out, so that a flush ends however fast others write.
        long number = nextFlush.getAndIncrement();
        Iterator<Entry> unflushed = written.values().iterator();
        while (unflushed.hasNext()) {
            List<Entry> taken = new ArrayList<>();
            List<byte @Nullable []> values = new ArrayList<>();
            List<Page.Item> batch = new ArrayList<>();
            for (long batchBytes = 0; batchBytes < BATCH_BYTES && unflushed.hasNext(); ) {
                Entry entry = unflushed.next();
                synchronized (entry) {
                    if (entry.dirtySince == 0) {
                        if (entry.sortedUntil <= number) {
                            unsort(entry);
                        }
                    } else if (entry.dirtySince <= number) {
                        taken.add(entry);
                        values.add(entry.value);
                        batchBytes += entry.countedBytes;
                        if (entry.value != null || !entry.absentFromDatabase) {
                            batch.add(new Page.Item(entry.key.bytes, entry.value));
                        }
                        entry.absentFromDatabase = entry.value == null;
                    }
                }
            }
            database.accept(batch);
            for (int i = 0; i < taken.size(); i++) {
                markClean(taken.get(i), values.get(i));
            }
        }
    }

    /** Evicts clean entries until an eighth of the cache is free, or none is left. For the store's own thread. */
    void evict() {
        for (long steps = 2L * entries.size(); steps > 0 && bytes.get() > maxBytes - maxBytes / 8; steps--) {
            if (!clockHand.hasNext()) {
                clockHand = entries.values().iterator();
                continue;
            }
            Entry entry = clockHand.next();
            if (entry.referenced) {
                entry.referenced = false;
            } else if (entry.dirtySince == 0) {
                evictIfClean(entry);
            }
        }
    }

    /** Frees the entries. A read that runs meanwhile may get a wrong answer. For the store's own thread. */
    void clear() {
        clockHand = Collections.emptyIterator();
        entries.clear();
        written.clear();
    }

    private Entry entry(Key key) {
        Entry entry = entries.get(key);
        if (entry != null) {
            return entry;
        }
        Entry added = new Entry(key);
        synchronized (added) {
            entry = entries.putIfAbsent(key, added);
            if (entry != null) {
                return entry;
            }
            set(added, UNKNOWN);
            return added;
        }
    }

    private void set(Entry entry, byte @Nullable [] value) {
        int growth =
                ENTRY_OVERHEAD_BYTES + entry.key.bytes.length + (value == null ? 0 : value.length) - entry.countedBytes;
        if (growth != 0) {
            bytes.addAndGet(growth);
            entry.countedBytes += growth;
            if (entry.dirtySince != 0) {
                dirtyBytes.addAndGet(growth);
            }
        }
        entry.value = value;
    }

    private void markClean(Entry entry, byte @Nullable [] flushed) {
        synchronized (entry) {
            if (entry.value == flushed) {
                entry.dirtySince = 0;
                dirtyBytes.addAndGet(-entry.countedBytes);
                if (flushed == null) {
                    // A removed entry would be in the way of scans.
                    unsort(entry);
                }
            }
        }
    }

    private void unsort(Entry entry) {
        if (entry.sortedUntil != 0) {
            written.remove(entry.key.bytes);
            entry.sortedUntil = 0;
        }
    }

    private void evictIfClean(Entry entry) {
        synchronized (entry) {
            if (entry.dirtySince == 0 && !entry.evicted) {
                entry.evicted = true;
                unsort(entry);
                entries.remove(entry.key, entry);
                bytes.addAndGet(-entry.countedBytes);
            }
        }
    }
}
