package dev.rookery.internal.storage;

import dev.rookery.internal.store.KeyValueStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;

/**
 * A store whose entries are in the files of one directory. Those files mean nothing after a crash; only a checkpoint
 * does. {@link #close} does not wait for the disk, and the directory is deleted soon after it.
 */
public interface DiskStore extends KeyValueStore {
    /**
     * How to open a store.
     *
     * @param directory holds a copy of a checkpoint's files, or does not exist
     * @param cacheBytes the bound on the heap's cache, from which the bounds on native memory follow
     * @param compacts false for a store that is only opened to read a checkpoint
     * @param access runs every call that may wait for the disk
     * @param onFailure gets each failure of the store, on any thread, and returns what that thread should throw
     */
    record Settings(
            Path directory,
            String threadName,
            long cacheBytes,
            boolean compacts,
            SnapshotFile.Access access,
            Function<IOException, UncheckedIOException> onFailure) {}

    /**
     * Creates the directory, with fsynced files that hold every write that has ended before this call. Its cost does
     * not follow the store's size. The store outlives an {@link IOException} from this method.
     *
     * @param onContentFixed runs as soon as no further write can get into those files
     */
    void checkpoint(Path directory, Runnable onContentFixed) throws IOException;

    /** Whether the store has closed its files and deleted its directory within that time. An interrupt ends the wait. */
    boolean awaitClosed(Duration timeout);
}
