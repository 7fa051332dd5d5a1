package dev.rookery.benchmarks.load;

import dev.rookery.Client;
import dev.rookery.apps.kv.KeyValueStore;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A client of Rookery's bundled key-value store. */
public record RookeryStoreClient(Client client) implements StoreClient {
    @Override
    public CompletableFuture<@Nullable String> put(String key, String value) {
        return client.submit(new KeyValueStore.Put(key, value));
    }
}
