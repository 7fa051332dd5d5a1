package dev.rookery.internal.environment;

import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import org.jspecify.annotations.Nullable;

/** A snapshot or a checkpoint on its way to a replica's own disk. A failure is an {@link java.io.UncheckedIOException}. */
public interface SnapshotOutput extends AutoCloseable {
    /** Takes the sequencer's state, after {@link #saveObjects}. */
    SnapshotSink sink();

    /**
     * Saves the objects, once all earlier commands are done. Not for the event loop.
     *
     * @return why the snapshot has failed, or null
     */
    @Nullable
    String saveObjects(CopyOnWriteSnapshot objects, Runnable throttle);

    /** As {@link DurableStorage#keep}. */
    void commit();

    /** The bytes so far. For any thread. */
    long bytes();

    /** Deletes what has not been committed. It does not wait for the disk. */
    @Override
    void close();
}
