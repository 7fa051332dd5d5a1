package dev.rookery.internal.raft;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/**
 * The open file of a replica's {@link AcknowledgedState}. An update reaches the operating system at once, so it
 * survives a crash of the process. It survives a power failure after {@link #sync}. Thread-safe.
 */
final class AcknowledgedStateFile implements AutoCloseable {
    /** Not a FileChannel, which an interrupt of one thread would close for all threads. */
    private final RandomAccessFile file;

    private final Object syncing = new Object();
    private volatile AcknowledgedState current;
    private final AtomicLong writes = new AtomicLong();
    private long syncedWrites;

    /** The file must already hold this state, and be fsynced. */
    AcknowledgedStateFile(Path path, AcknowledgedState state) throws IOException {
        this.file = new RandomAccessFile(path.toFile(), "rw");
        this.current = state;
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

    /** Fsyncs the file if it has changed. This does not block updates. */
    void sync() throws IOException {
        synchronized (syncing) {
            long written = writes.get();
            if (written != syncedWrites) {
                file.getFD().sync();
                syncedWrites = written;
            }
        }
    }

    /** Fsyncs and closes the file. Later updates fail. */
    @Override
    public synchronized void close() throws IOException {
        synchronized (syncing) {
            try (file) {
                sync();
            }
        }
    }
}
