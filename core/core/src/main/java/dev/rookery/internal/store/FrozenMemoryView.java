package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link MemoryStore}'s entries as they were at one moment. Whoever reaches an entry first, the scan or a writer,
 * marks it with this view's number and hands its value over. The scan takes the writers' values as they come, so they
 * are garbage before a collection has to copy them.
 */
final class FrozenMemoryView implements KeyValueStore.Frozen {
    /** The view fails if the values that wait for the scan take more of the heap. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private static final long URGENT_BYTES = Math.min(1 << 20, MAX_BYTES / 8);
    private static final int BYTES_PER_VALUE = 96;

    /** Higher than that of any earlier view of the store. */
    final int number;

    private final MemoryStore store;
    /** Guarded by this view's lock, which a writer holds from its mark until its value is here. */
    private List<Map.Entry<byte[], ByteSlice>> waiting = new ArrayList<>();

    private volatile long waitingBytes;
    private volatile @Nullable String failure;
    /** For the scan's thread: whether the values that it has last taken were too many. */
    private boolean isBehind;

    FrozenMemoryView(MemoryStore store, int number) {
        this.store = store;
        this.number = number;
    }

    /** Call before the entry is changed or removed. */
    void preserve(byte[] key, MemoryEntry entry) {
        if (entry.isMarked(number)) {
            return;
        }
        synchronized (this) {
            if (failure == null && entry.mark(number)) {
                ByteSlice value = entry.value();
                waiting.add(Map.entry(key, value));
                waitingBytes += (long) BYTES_PER_VALUE + key.length + value.length();
                if (waitingBytes > MAX_BYTES) {
                    fail(CopyOnWriteSnapshot.TOO_MANY_CHANGES);
                }
            }
        }
    }

    @Override
    public @Nullable String forEach(byte[] from, byte[] to, KeyValueReader.Visitor visitor) {
        boolean reachedEnd = store.forEachEntry(from, to, false, entry -> {
            // The value is read before the mark, since a writer that finds the mark overwrites it at once.
            ByteSlice value = entry.isMarked(number) ? null : entry.value();
            return failure == null
                    && (value == null || !entry.mark(number) || visitor.visit(entry.key(), value))
                    && (waitingBytes == 0 || visitWaiting(from, to, visitor));
        });
        if (reachedEnd) {
            visitWaiting(from, to, visitor);
        }
        return failure;
    }

    @Override
    public boolean isUrgent() {
        return isBehind || waitingBytes > URGENT_BYTES;
    }

    @Override
    public boolean allowsAnother() {
        return false;
    }

    @Override
    public void close() {
        store.release(this);
    }

    synchronized void fail(String why) {
        failure = failure == null ? why : failure;
        waiting = new ArrayList<>();
    }

    private boolean visitWaiting(byte[] from, byte[] to, KeyValueReader.Visitor visitor) {
        List<Map.Entry<byte[], ByteSlice>> taken;
        synchronized (this) {
            taken = waiting;
            isBehind = waitingBytes > URGENT_BYTES;
            waiting = new ArrayList<>();
            waitingBytes = 0;
        }
        for (Map.Entry<byte[], ByteSlice> entry : taken) {
            byte[] key = entry.getKey();
            if (Arrays.compareUnsigned(key, from) >= 0
                    && Arrays.compareUnsigned(key, to) < 0
                    && !visitor.visit(key, entry.getValue())) {
                return false;
            }
        }
        isBehind = false;
        return true;
    }
}
