package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.util.VarHandles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A key and its value in one array. One thread at a time may write the value, while any number read.
 *
 * <p>A small value is overwritten in place if the array's size allows, so that the write leaves the garbage collector
 * nothing to copy or to trace. Readers therefore copy a small value out, under a sequence lock. A large value is never
 * changed, and readers share it.
 *
 * <p>The array holds a header, the key, the value, and padding up to the JVM's alignment of 8 bytes. The header has 3
 * bits for the padding's length and 13 for the key's. If those 13 are all set, the key's length follows in 4 bytes.
 */
final class MemoryEntry {
    private static final int MAX_OVERWRITTEN_BYTES = 32 << 10;
    private static final int CACHE_LINE_BYTES = 64;
    private static final int LONG_KEY = (1 << 13) - 1;
    private static final VarHandle MARK = VarHandles.of(MethodHandles.lookup(), "mark", int.class);
    private static final VarHandle VERSION = VarHandles.of(MethodHandles.lookup(), "version", int.class);

    /** The low bits of the key's hash. They spare a search and a split the cache miss of reading {@link #bytes}. */
    final int hash;

    private volatile byte[] bytes;
    /** Odd while the value is being overwritten. */
    private volatile int version;
    /** The number of the last {@link FrozenMemoryView} that needs nothing more from this entry. */
    private volatile int mark;

    /** The next entry in the same bucket of the {@link HashIndex}. */
    volatile @Nullable MemoryEntry next;

    MemoryEntry(long hash, byte[] key, ByteSlice value) {
        this.hash = (int) hash;
        bytes = encode(key, value);
    }

    boolean isMarked(int view) {
        return mark >= view;
    }

    /** Marks the entry for that view, and returns false if it was marked already. */
    boolean mark(int view) {
        for (int before = mark; before < view; before = mark) {
            if (MARK.compareAndSet(this, before, view)) {
                return true;
            }
        }
        return false;
    }

    byte[] key() {
        byte[] array = bytes;
        int start = keyStart(array);
        return Arrays.copyOfRange(array, start, start + keyLength(array));
    }

    /** Negative, zero or positive as this entry's key is below, equal to or above the given one. */
    int compareKeyTo(byte[] key) {
        byte[] array = bytes;
        int start = keyStart(array);
        return Arrays.compareUnsigned(array, start, start + keyLength(array), key, 0, key.length);
    }

    @SuppressWarnings("ThreadPriorityCheck") // The yield only saves time, if the writer has lost its core.
    ByteSlice value() {
        while (true) {
            int before = version;
            byte[] array = bytes;
            int start = keyStart(array) + keyLength(array);
            int end = array.length - (array[0] & 7);
            if (array.length > MAX_OVERWRITTEN_BYTES) {
                return new ByteSlice(array, start, end - start);
            }
            byte[] copy = Arrays.copyOfRange(array, start, end);
            VarHandle.acquireFence();
            if ((before & 1) == 0 && version == before) {
                return ByteSlice.of(copy);
            }
            Thread.yield();
        }
    }

    /** Replaces the value. The key must be this entry's. */
    void setValue(byte[] key, ByteSlice value) {
        byte[] array = bytes;
        int start = keyStart(array) + key.length;
        int padding = array.length - start - value.length();
        if (array.length > MAX_OVERWRITTEN_BYTES || padding < 0 || padding > 7) {
            bytes = encode(key, value);
            return;
        }
        int writing = version | 1;
        VERSION.setOpaque(this, writing);
        VarHandle.storeStoreFence();
        array[0] = (byte) ((array[0] & ~7) | padding);
        System.arraycopy(value.array(), value.offset(), array, start, value.length());
        VERSION.setRelease(this, writing + 1);
    }

    /** Reads from the first three cache lines of the array. The processor fetches further ones by itself. */
    int touch() {
        byte[] array = bytes;
        int last = array.length - 1;
        return array[Math.min(last, CACHE_LINE_BYTES)] + array[Math.min(last, 2 * CACHE_LINE_BYTES)];
    }

    int arrayLength() {
        return bytes.length;
    }

    private static byte[] encode(byte[] key, ByteSlice value) {
        int keyStart = key.length < LONG_KEY ? 2 : 6;
        int length = keyStart + key.length + value.length();
        int padding = -length & 7;
        byte[] array = new byte[length + padding];
        int header = Math.min(key.length, LONG_KEY) << 3 | padding;
        array[0] = (byte) header;
        array[1] = (byte) (header >>> 8);
        for (int i = 2; i < keyStart; i++) {
            array[i] = (byte) (key.length >>> (8 * (i - 2)));
        }
        System.arraycopy(key, 0, array, keyStart, key.length);
        System.arraycopy(value.array(), value.offset(), array, keyStart + key.length, value.length());
        return array;
    }

    private static int shortKeyLength(byte[] array) {
        return ((array[0] & 0xFF) | (array[1] & 0xFF) << 8) >>> 3;
    }

    private static int keyStart(byte[] array) {
        return shortKeyLength(array) < LONG_KEY ? 2 : 6;
    }

    private static int keyLength(byte[] array) {
        int length = shortKeyLength(array);
        return length < LONG_KEY
                ? length
                : (array[2] & 0xFF) | (array[3] & 0xFF) << 8 | (array[4] & 0xFF) << 16 | array[5] << 24;
    }
}
