package dev.rookery.internal.snapshot;

import dev.rookery.internal.wire.Bytes;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Holds a snapshot's blocks outside the heap, from when they are made until a peer takes them. Thread-safe. A fault of
 * the disk is an {@link UncheckedIOException}.
 */
public interface Spool extends AutoCloseable {
    void append(Bytes block);

    /** The oldest block not yet taken, or null. */
    @Nullable
    Bytes take();

    @Override
    void close();
}
