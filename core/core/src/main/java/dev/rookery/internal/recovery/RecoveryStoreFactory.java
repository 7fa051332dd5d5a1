package dev.rookery.internal.recovery;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.storage.DiskStoreFactory;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.storage.SnapshotFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The disk stores of a recovery, in a temporary directory that is made when the first is needed. For one thread. */
final class RecoveryStoreFactory implements AutoCloseable {
    private final ClusterConfig config;
    private @Nullable DiskStoreFactory stores;

    RecoveryStoreFactory(ClusterConfig config) {
        this.config = config;
    }

    DiskStoreFactory get() throws IOException {
        if (stores == null) {
            stores = DiskStoreFactory.temporary(new DiskStoreFactory.Host(
                    "rookery-recovery-store",
                    // All partitions share this process's heap.
                    Runtime.getRuntime().maxMemory() / 4 / config.partitionBound(),
                    SnapshotFile.Access.DIRECT,
                    cause -> new UncheckedIOException(
                            "The recovery failed (" + DurableFiles.reason(cause) + "), and can be run again; point"
                                    + " -Djava.io.tmpdir at a directory with room for the cluster's state.",
                            cause)));
        }
        return stores;
    }

    @Override
    public void close() {
        if (stores != null) {
            stores.close();
        }
    }
}
