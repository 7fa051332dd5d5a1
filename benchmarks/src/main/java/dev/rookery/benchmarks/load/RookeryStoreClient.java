package dev.rookery.benchmarks.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rookery.Client;
import dev.rookery.apps.kv.KeyValueStore;
import java.util.concurrent.CompletableFuture;

/** A client of Rookery's bundled key-value store. */
public record RookeryStoreClient(Client client) implements StoreClient {
    @Override
    public CompletableFuture<?> put(String key, byte[] value) {
        return client.submit(new KeyValueStore.Put(key, new String(value, ISO_8859_1)));
    }

    @Override
    public CompletableFuture<byte[]> get(String key) {
        return client.submit(new KeyValueStore.Get(key))
                .thenApply(value -> value == null ? new byte[0] : value.getBytes(ISO_8859_1));
    }
}
