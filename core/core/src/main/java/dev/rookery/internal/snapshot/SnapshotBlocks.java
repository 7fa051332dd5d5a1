package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A queue of a snapshot's blocks, kept outside the heap. Thread-safe. A disk failure is an
 * {@link UncheckedIOException}.
 */
public interface SnapshotBlocks extends AutoCloseable {
    void append(ByteSlice block);

    /**
     * The oldest block not yet taken, or null. It may fail with a
     * {@link dev.rookery.internal.bytes.MalformedException}.
     */
    @Nullable
    ByteSlice take();

    /** As {@link #take}, but it is a {@link MalformedException} if there is no block. */
    default ByteSlice takeRequired() {
        ByteSlice block = take();
        if (block == null) {
            throw new MalformedException("the snapshot ends early");
        }
        return block;
    }

    /** The total number of bytes appended. */
    long bytes();

    /**
     * Fsyncs the appended blocks if many bytes are unsynced: one large fsync at the end would delay the log's small
     * ones.
     */
    default void syncIfLarge() {}

    /** Does not wait for the disk, so a loop may call it. */
    @Override
    void close();
}
