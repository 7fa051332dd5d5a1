package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps entries on the heap. A get, or a put of a key that is present, is one look-up in the {@link HashIndex} and takes
 * no lock. Only inserts, deletes and scans use the {@link OrderedIndex}. Gets and scans change nothing, so a stack
 * overflow in them does no harm.
 */
public final class MemoryStore implements KeyValueStore {
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final int ARRAY_HEADER_BYTES = 16;
    /** A {@link MemoryEntry} and its share of both indexes. References take 8 bytes in a heap of 32 GiB or more. */
    private static final int ENTRY_BYTES = MAX_HEAP_BYTES < 32L << 30 ? 41 : 58;
    /** The size that the G1 collector gives its regions by default. */
    private static final long REGION_BYTES =
            Math.min(32 << 20, Math.max(1 << 20, Long.highestOneBit(MAX_HEAP_BYTES / 2048 - 1) << 1));

    private record Indexes(HashIndex byHash, OrderedIndex inOrder) {}

    private final LongAdder usedBytes = new LongAdder();
    /** Null once the store has closed. */
    private volatile @Nullable Indexes indexes = new Indexes(new HashIndex(), new OrderedIndex());

    /** Both are written under this store's lock. */
    private volatile @Nullable FrozenMemoryView frozen;

    private int views;

    public MemoryStore() {}

    @Override
    public @Nullable ByteSlice get(byte[] key) {
        HashIndex byHash = open().byHash();
        MemoryEntry entry = byHash.find(byHash.hash(key), key);
        return entry == null ? null : entry.value();
    }

    @Override
    public void prefetch(List<byte[]> keys) {
        Indexes current = indexes;
        if (current != null) {
            current.byHash().prefetch(keys);
        }
    }

    @Override
    public void put(byte[] key, @Nullable ByteSlice value) {
        Indexes current = indexes;
        if (current == null) {
            return;
        }
        long hash = current.byHash().hash(key);
        MemoryEntry entry = current.byHash().find(hash, key);
        FrozenMemoryView view = frozen;
        if (view != null && entry != null) {
            view.preserve(key, entry);
        }
        if (entry != null && value != null) {
            int lengthBefore = entry.arrayLength();
            entry.setValue(key, value);
            if (entry.arrayLength() != lengthBefore) {
                usedBytes.add(heapBytes(entry.arrayLength()) - heapBytes(lengthBefore));
            }
        } else if (entry != null) {
            current.inOrder().remove(key);
            current.byHash().remove(hash, entry);
            usedBytes.add(-heapBytes(entry.arrayLength()));
        } else if (value != null) {
            MemoryEntry added = new MemoryEntry(hash, key, value);
            if (view != null) {
                added.mark(view.number);
            }
            current.inOrder().add(key, added);
            current.byHash().add(hash, added);
            usedBytes.add(heapBytes(added.arrayLength()));
        }
    }

    @Override
    public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
        forEachEntry(from, to, descending, entry -> visitor.visit(entry.key(), entry.value()));
    }

    @Override
    public synchronized Frozen freeze() {
        FrozenMemoryView earlier = frozen;
        if (earlier != null) {
            earlier.fail("another snapshot has begun");
        }
        FrozenMemoryView view = new FrozenMemoryView(this, ++views);
        frozen = view;
        return view;
    }

    synchronized void release(FrozenMemoryView view) {
        if (view.equals(frozen)) {
            frozen = null;
        }
    }

    /**
     * Returns false if the visitor has ended the scan. It searches the tree anew for each leaf, so that a slow scan does
     * not keep deleted entries alive.
     */
    boolean forEachEntry(byte[] from, byte[] to, boolean descending, Predicate<MemoryEntry> visitor) {
        byte[] position = descending ? to : from;
        while (true) {
            OrderedIndex inOrder = open().inOrder();
            MemoryEntry[] entries = descending ? inOrder.below(position) : inOrder.from(position);
            if (entries.length == 0) {
                return true;
            }
            for (int i = 0; i < entries.length; i++) {
                MemoryEntry entry = entries[descending ? entries.length - 1 - i : i];
                if (descending ? entry.compareKeyTo(from) < 0 : entry.compareKeyTo(to) >= 0) {
                    return true;
                }
                if (!visitor.test(entry)) {
                    return false;
                }
            }
            position = descending ? entries[0].key() : EntryKeys.successor(entries[entries.length - 1].key());
        }
    }

    @Override
    public long usedBytes() {
        return indexes == null ? 0 : usedBytes.sum();
    }

    /** Later writes are dropped. Later reads fail, so that nobody takes a closed store for an empty one. */
    @Override
    public void close() {
        indexes = null;
    }

    private Indexes open() {
        Indexes current = indexes;
        if (current == null) {
            throw new UncheckedIOException(new IOException("The store is closed."));
        }
        return current;
    }

    /** G1 gives an array of over half a region whole regions, and lets no smaller array span two. */
    private static long heapBytes(int arrayLength) {
        long bytes = (long) ARRAY_HEADER_BYTES + arrayLength;
        if (bytes > REGION_BYTES) {
            bytes = (bytes + REGION_BYTES - 1) / REGION_BYTES * REGION_BYTES;
        } else if (bytes > REGION_BYTES / 64) {
            bytes = REGION_BYTES / (REGION_BYTES / bytes);
        }
        return ENTRY_BYTES + bytes;
    }
}
