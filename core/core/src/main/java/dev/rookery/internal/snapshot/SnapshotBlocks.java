package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Holds a snapshot's blocks outside the heap, from when they are made until they are taken. Thread-safe. A fault of
 * the disk is an {@link UncheckedIOException}.
 */
public interface SnapshotBlocks extends AutoCloseable {
    void append(ByteSlice block);

    /** The oldest block not yet taken, or null. It may fail with a {@link dev.rookery.internal.bytes.MalformedException}. */
    @Nullable
    ByteSlice take();

    /** How much has been appended. */
    long bytes();

    /** Writes out what has gathered, if that is much: one large sync at the end would hold up the log's small ones. */
    default void trickle() {}

    /** Does not wait for the disk, so a loop may call it. */
    @Override
    void close();
}
