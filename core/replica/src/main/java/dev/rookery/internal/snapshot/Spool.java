package dev.rookery.internal.snapshot;

import dev.rookery.internal.wire.Bytes;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Holds a snapshot's blocks outside the heap, from when they are made until they are taken. Thread-safe. A fault of
 * the disk is an {@link UncheckedIOException}.
 */
public interface Spool extends AutoCloseable {
    void append(Bytes block);

    /** The oldest block not yet taken, or null. It may fail with a {@link dev.rookery.internal.wire.MalformedException}. */
    @Nullable
    Bytes take();

    /** How much has been appended. */
    long bytes();

    /** Writes out what has gathered, if that is much: one large sync at the end would hold up the log's small ones. */
    default void trickle() {}

    /** Does not wait for the disk, so a loop may call it. */
    @Override
    void close();
}
