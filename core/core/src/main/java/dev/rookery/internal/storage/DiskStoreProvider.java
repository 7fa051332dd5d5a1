package dev.rookery.internal.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;

/** The disk store, which the artifact {@code rookery-rocksdb} implements. */
public interface DiskStoreProvider {
    /** Throws an {@link IllegalArgumentException} that names the artifact if it is not on the class path. */
    static DiskStoreProvider load() {
        return find().orElseThrow(() -> new IllegalArgumentException("The disk store (\"store: disk\") is not on the"
                + " class path; add the dependency dev.rookery:rookery-rocksdb."));
    }

    static Optional<DiskStoreProvider> find() {
        return ServiceLoader.load(DiskStoreProvider.class, DiskStoreProvider.class.getClassLoader())
                .findFirst();
    }

    /**
     * Loads the native library, unless this process has it already. Call it before any store is opened.
     *
     * @param scratch a private directory that is emptied after a crash
     */
    void loadLibrary(Path scratch) throws IOException;

    /** An empty store. This does not touch the disk, so an event loop may call it. */
    DiskStore create(DiskStore.Settings settings);

    /** Opens the copy of a checkpoint that is in the settings' directory. */
    DiskStore open(DiskStore.Settings settings) throws IOException;

    /**
     * Whether a checkpoint's file of that name is never written again, and is checked as it is read. Stores and
     * checkpoints share such a file through links.
     */
    boolean isImmutable(String fileName);
}
