package dev.rookery.internal.server;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.SnapshotOutput;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.storage.Checkpoint;
import dev.rookery.internal.storage.CheckpointWriter;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.storage.DiskStore;
import dev.rookery.internal.storage.DiskStoreFactory;
import dev.rookery.internal.storage.DiskStoreProvider;
import dev.rookery.internal.storage.SnapshotCatalog;
import dev.rookery.internal.storage.SnapshotFile;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Opens and keeps a replica's snapshots and checkpoints, and turns each failure into advice for the operator. See
 * {@link DurableStorage} for the methods. Thread-safe.
 */
final class SnapshotStorage {
    private final DataDirectory directory;
    private final ReplicaStoreFactory stores;
    private final SnapshotFile.Access access;
    /** The snapshots that were opened for reading, so that none stays open after the server has stopped. */
    private final Set<SnapshotFile> snapshots = ConcurrentHashMap.newKeySet();

    SnapshotStorage(DataDirectory directory, ReplicaStoreFactory stores, SnapshotFile.Access access) {
        this.directory = directory;
        this.stores = stores;
        this.access = access;
    }

    DurableStorage.@Nullable Stored openSnapshot(long minPosition) {
        return openLatest(latest -> {
            if (latest.name().position() < minPosition) {
                return null;
            }
            Checkpoint checkpoint = latest.checkpoint();
            SnapshotBlocks blocks = checkpoint == null ? openFile(latest) : read(checkpoint);
            return new DurableStorage.Stored(latest.name().position(), blocks, damageOf(latest));
        });
    }

    DurableStorage.@Nullable Reopened openCheckpoint() {
        return openLatest(latest -> {
            Checkpoint checkpoint = latest.checkpoint();
            if (checkpoint == null) {
                return null;
            }
            DiskStoreFactory.Opened opened = stores.diskStores().open(checkpoint);
            return new DurableStorage.Reopened(
                    opened.store(),
                    checkpoint.summary().keyCount(),
                    new DurableStorage.Stored(latest.name().position(), opened.sequencerState(), damageOf(latest)));
        });
    }

    /** @param onKept runs once the checkpoint is the current one */
    SnapshotOutput newCheckpoint(LogPosition at, DiskStore store, Runnable onKept) {
        return new CheckpointWriter(
                directory.root(), at, store, stores.diskStores().provider(), access, written -> {
                    access.call(() -> {
                        try {
                            directory.saved().keep(written);
                            return true;
                        } catch (IOException e) {
                            throw directory.refusal(e);
                        }
                    });
                    onKept.run();
                });
    }

    void keep(SnapshotFile snapshot, LogPosition at) {
        try {
            directory.saved().keep(snapshot, at.position());
        } catch (IOException e) {
            throw directory.refusal(e);
        }
    }

    void close() {
        snapshots.forEach(SnapshotFile::closeNow);
    }

    private <T> @Nullable T openLatest(SnapshotCatalog.Opener<T> opener) {
        try {
            return directory.saved().openLatest(opener);
        } catch (IOException e) {
            throw directory.refusal(e);
        }
    }

    private SnapshotBlocks openFile(SnapshotCatalog.Latest latest) throws IOException {
        snapshots.removeIf(SnapshotFile::isClosed);
        SnapshotFile blocks = SnapshotFile.read(latest.path());
        blocks.accessThrough(access);
        snapshots.add(blocks);
        return blocks;
    }

    private SnapshotBlocks read(Checkpoint checkpoint) throws IOException {
        if (DiskStoreProvider.find().isEmpty()) {
            throw new IllegalArgumentException(checkpoint.directory() + " was written by the disk store; keep the"
                    + " dependency dev.rookery:rookery-rocksdb until the node has run once with \"store: memory\".");
        }
        return stores.diskStores().read(checkpoint);
    }

    private Function<MalformedException, RuntimeException> damageOf(SnapshotCatalog.Latest latest) {
        return e -> directory.refusal(new CorruptStorageException(latest.path(), String.valueOf(e.getMessage())));
    }
}
