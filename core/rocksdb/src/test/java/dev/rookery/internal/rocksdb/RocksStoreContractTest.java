package dev.rookery.internal.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.storage.DiskStore;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.KeyValueStoreContract;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The cache is so small that entries are flushed and evicted all the time. */
class RocksStoreContractTest extends KeyValueStoreContract {
    @TempDir
    Path root;

    private final List<DiskStore> stores = new ArrayList<>();

    @Override
    protected KeyValueStore newStore() throws IOException {
        RocksStoreProvider provider = new RocksStoreProvider();
        provider.loadLibrary(root);
        DiskStore store = provider.create(new DiskStore.Settings(
                root.resolve("store-" + stores.size()),
                "store",
                64 << 10,
                true,
                SnapshotFile.Access.DIRECT,
                UncheckedIOException::new));
        stores.add(store);
        return store;
    }

    @AfterEach
    void closeStores() {
        for (DiskStore store : stores) {
            store.close();
            assertThat(store.awaitClosed(Duration.ofMinutes(1))).isTrue();
        }
    }
}
