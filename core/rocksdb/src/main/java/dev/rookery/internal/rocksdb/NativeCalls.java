package dev.rookery.internal.rocksdb;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * Keeps native calls and the closing of the database apart, since a call on a closed database would crash the JVM. A
 * call holds one of many monitors. Unlike a lock or a counter, a monitor is released even if the caller's stack
 * overflows, and it ignores interrupts.
 */
final class NativeCalls {
    /** Calls of different kinds never share a monitor, so the event loop does not wait behind a call that waits for the disk. */
    enum Kind {
        CACHED_READ,
        READ,
        WRITE,
        COMPACTION
    }

    interface Call<T extends @Nullable Object> {
        T run() throws RocksDBException;
    }

    private static final int MONITORS_PER_KIND = 64;

    private final Object[] monitors = Stream.generate(Object::new)
            .limit((long) Kind.values().length * MONITORS_PER_KIND)
            .toArray();
    private volatile boolean closed;

    static UncheckedIOException closedFailure() {
        return new UncheckedIOException("The store is closed.", new IOException("the store is closed"));
    }

    @SuppressWarnings("EnumOrdinal") // The kinds only index this class's own array.
    <T extends @Nullable Object> T run(Kind kind, Call<T> call) throws RocksDBException {
        int thread = Math.floorMod(Thread.currentThread().hashCode(), MONITORS_PER_KIND);
        synchronized (monitors[kind.ordinal() * MONITORS_PER_KIND + thread]) {
            if (closed) {
                throw closedFailure();
            }
            return call.run();
        }
    }

    /** Refuses further calls, and waits for those that run. */
    void close() {
        for (Object monitor : monitors) {
            synchronized (monitor) {
                closed = true;
            }
        }
    }
}
