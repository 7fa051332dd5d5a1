package dev.rookery.internal.simulator;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.store.KeyValueReader;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.store.NotCachedError;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the disk store. The seed decides which reads miss its cache and when it has no room for writes. It fails
 * the run if the event loop would wait for the disk.
 */
final class SimulatedDiskStore implements KeyValueStore {
    private static final int READS_PER_MISS = 5;
    private static final int WRITES_PER_WAIT = 20;
    private static final byte[] ABOVE_ALL_KEYS = {(byte) 0xff};

    private final MemoryStore entries;
    private final EventQueue events;
    private final BooleanSupplier isOnLoop;

    SimulatedDiskStore(MemoryStore entries, EventQueue events, BooleanSupplier isOnLoop) {
        this.entries = entries;
        this.events = events;
        this.isOnLoop = isOnLoop;
    }

    static MemoryStore copyOf(KeyValueReader original) {
        MemoryStore copy = new MemoryStore();
        original.scan(new byte[0], ABOVE_ALL_KEYS, false, (key, value) -> {
            copy.put(key, value);
            return true;
        });
        return copy;
    }

    @Override
    public @Nullable ByteSlice get(byte[] key) {
        waitForDisk();
        return entries.get(key);
    }

    @Override
    public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
        waitForDisk();
        entries.scan(from, to, descending, visitor);
    }

    @Override
    public void put(byte[] key, @Nullable ByteSlice value) {
        entries.put(key, value);
    }

    @Override
    public KeyValueReader cached() {
        return new KeyValueReader() {
            @Override
            public @Nullable ByteSlice get(byte[] key) {
                maybeMiss();
                return entries.get(key);
            }

            @Override
            public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
                maybeMiss();
                entries.scan(from, to, descending, visitor);
            }
        };
    }

    @Override
    public boolean hasRoom() {
        return !events.oneIn(WRITES_PER_WAIT);
    }

    @Override
    public void awaitRoom() {
        waitForDisk();
    }

    @Override
    public Frozen freeze() {
        MemoryStore copy = copyOf(this);
        return new Frozen() {
            @Override
            public @Nullable String forEach(byte[] from, byte[] to, Visitor visitor) {
                copy.scan(from, to, false, visitor);
                return null;
            }

            @Override
            public void close() {
                copy.close();
            }
        };
    }

    @Override
    public long usedBytes() {
        return entries.usedBytes();
    }

    @Override
    public void close() {
        entries.close();
    }

    private void maybeMiss() {
        if (events.oneIn(READS_PER_MISS)) {
            throw new NotCachedError();
        }
    }

    private void waitForDisk() {
        if (isOnLoop.getAsBoolean()) {
            // An error, so that it cannot become a command's result.
            throw new ReplicaFatalError("A replica's event loop waits for its disk store.", null);
        }
    }
}
