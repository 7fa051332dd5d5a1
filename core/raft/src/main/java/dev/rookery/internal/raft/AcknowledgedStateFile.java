package dev.rookery.internal.raft;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/**
 * The open file of a replica's {@link AcknowledgedState}. A change reaches the system at once, so it outlasts the process, and outlasts a
 * power cut after {@link #sync}. Thread-safe.
 */
final class AcknowledgedStateFile implements AutoCloseable {
    /** Not a channel, which the interrupt of one thread would close for all. */
    private final RandomAccessFile file;

    private final Object syncing = new Object();
    private volatile AcknowledgedState current;
    private final AtomicLong writes = new AtomicLong();
    private long syncedWrites;

    /** The file holds these promises, and is synced. */
    AcknowledgedStateFile(Path path, AcknowledgedState promises) throws IOException {
        this.file = new RandomAccessFile(path.toFile(), "rw");
        this.current = promises;
    }

    AcknowledgedState get() {
        return current;
    }

    synchronized void update(UnaryOperator<AcknowledgedState> change) throws IOException {
        AcknowledgedState next = change.apply(current);
        if (!next.equals(current)) {
            file.seek(0);
            file.write(next.toBytes());
            current = next;
            writes.incrementAndGet();
        }
    }

    /** Updates go on meanwhile. */
    void sync() throws IOException {
        synchronized (syncing) {
            long written = writes.get();
            if (written != syncedWrites) {
                file.getFD().sync();
                syncedWrites = written;
            }
        }
    }

    /** Later changes fail. */
    @Override
    public synchronized void close() throws IOException {
        synchronized (syncing) {
            try (file) {
                sync();
            }
        }
    }
}
