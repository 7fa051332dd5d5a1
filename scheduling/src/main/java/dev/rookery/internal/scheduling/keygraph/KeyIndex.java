package dev.rookery.internal.scheduling.keygraph;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An intrusive hash map: the entries hold the links, so adding an entry allocates nothing. Entries that would make a
 * chain too long go to a {@link HashMap}, which stays fast when a client picks keys that collide. Not thread-safe.
 */
final class KeyIndex<E extends KeyIndex.Entry<E>> {
    abstract static class Entry<E> {
        /** Null while the entry is in no index. */
        @Nullable
        String key;

        int hash;

        @Nullable
        E next;
    }

    private static final int MAX_CHAIN = 8;
    private static final int MAX_BUCKETS = 1 << 16;

    private @Nullable Object[] buckets = new Object[16];
    private int chained;
    private @Nullable Map<String, E> overflow;

    @Nullable
    E get(String key) {
        for (E entry = first(bucketOf(key.hashCode())); entry != null; entry = entry.next) {
            if (entry.hash == key.hashCode() && key.equals(entry.key)) {
                return entry;
            }
        }
        return overflow == null ? null : overflow.get(key);
    }

    /** The key must be new. */
    void add(String key, E entry) {
        entry.key = key;
        entry.hash = key.hashCode();
        if (8 * chained >= buckets.length && buckets.length < MAX_BUCKETS) {
            grow();
        }
        int bucket = bucketOf(entry.hash);
        int length = 0;
        for (E other = first(bucket); other != null; other = other.next) {
            length++;
        }
        if (length < MAX_CHAIN) {
            link(bucket, entry);
            chained++;
        } else {
            overflow = overflow == null ? new HashMap<>() : overflow;
            overflow.put(key, entry);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    void remove(E entry) {
        String key = entry.key;
        entry.key = null;
        int bucket = bucketOf(entry.hash);
        E before = null;
        for (E other = first(bucket); other != null; before = other, other = other.next) {
            if (other == entry) {
                if (before == null) {
                    buckets[bucket] = entry.next;
                } else {
                    before.next = entry.next;
                }
                entry.next = null;
                chained--;
                return;
            }
        }
        // A HashMap never shrinks its table, so drop the map when it is empty.
        if (overflow != null && overflow.remove(key) != null && overflow.isEmpty()) {
            overflow = null;
        }
    }

    private void grow() {
        @Nullable Object[] old = buckets;
        buckets = new Object[2 * old.length];
        for (Object head : old) {
            for (E entry = cast(head); entry != null; ) {
                E next = entry.next;
                link(bucketOf(entry.hash), entry);
                entry = next;
            }
        }
    }

    private void link(int bucket, E entry) {
        entry.next = first(bucket);
        buckets[bucket] = entry;
    }

    /** Uses the high bits, since the keys of one shard may agree in the low bits. */
    private int bucketOf(int hash) {
        return (hash * 0x85EBCA6B) >>> Integer.numberOfLeadingZeros(buckets.length - 1);
    }

    private @Nullable E first(int bucket) {
        return cast(buckets[bucket]);
    }

    @SuppressWarnings("unchecked") // The buckets hold nothing else.
    private @Nullable E cast(@Nullable Object entry) {
        return (E) entry;
    }
}
