package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StoreKind;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.storage.DiskStoreFactory;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a replica the kind of store that its settings name. Thread-safe. */
final class ReplicaStoreFactory {
    private final ClusterConfig config;
    private final Node self;
    private final DiskStoreFactory.Host host;
    private final Function<IOException, UncheckedIOException> advice;
    /** Null until it is needed. A replica with the memory store needs it only to read a checkpoint. */
    private volatile @Nullable DiskStoreFactory diskStores;

    private boolean closed;

    /**
     * Opens nothing yet.
     *
     * @param directory null if the engine keeps nothing on disk
     * @param onFailure stops the replica
     */
    ReplicaStoreFactory(
            ClusterConfig config,
            Node self,
            @Nullable DataDirectory directory,
            SnapshotFile.Access access,
            Consumer<Throwable> onFailure) {
        this.config = config;
        this.self = self;
        this.advice = directory != null
                ? directory::refusal
                : cause -> new UncheckedIOException(
                        "The disk store of " + self.name() + " cannot be used (" + DurableFiles.reason(cause)
                                + "); mend its disk, and start the node again.",
                        cause);
        this.host = new DiskStoreFactory.Host(
                "rookery-" + self.name() + "-store", config.storeCacheBytes(), access, cause -> {
                    // The replica stops even if a handler catches the exception.
                    UncheckedIOException failure = advice.apply(cause);
                    onFailure.accept(failure);
                    return failure;
                });
    }

    /** The location oracle's state is small, and its leader reads it on the event loop. */
    static boolean usesDisk(ClusterConfig config, Node self) {
        return config.store() == StoreKind.DISK && self.partition() != Node.ORACLE;
    }

    /** Only the first call, at the replica's start, waits for the disk. */
    KeyValueStore newStore() {
        return usesDisk(config, self) ? diskStores().create() : new MemoryStore();
    }

    DiskStoreFactory diskStores() {
        DiskStoreFactory open = diskStores;
        return open == null ? openDiskStores() : open;
    }

    synchronized void close() {
        closed = true;
        DiskStoreFactory open = diskStores;
        if (open != null) {
            open.close();
        }
    }

    private synchronized DiskStoreFactory openDiskStores() {
        try {
            DiskStoreFactory open = diskStores;
            if (open == null) {
                if (closed) {
                    throw new IOException("the replica has stopped");
                }
                Optional<Path> root = DataDirectory.rootOf(config, self);
                open = root.isPresent() ? DiskStoreFactory.in(root.get(), host) : DiskStoreFactory.temporary(host);
                diskStores = open;
            }
            return open;
        } catch (IOException e) {
            throw advice.apply(e);
        }
    }
}
