package dev.rookery.benchmarks.load;

import java.util.concurrent.CompletableFuture;

/** A client of a replicated map from strings to bytes. One thread calls it, unless {@link #takesPutsFromReplies}. */
public interface StoreClient {

    /** Sends one write, whose value nobody changes. The future completes once it is replicated and applied. */
    CompletableFuture<?> put(String key, byte[] value);

    /** Reads a key that has been written. It is for checks, and is called only while no write is open. */
    CompletableFuture<byte[]> get(String key);

    /** Whether any thread may call {@link #put}, also one that completes a write. That spares the load a thread. */
    default boolean takesPutsFromReplies() {
        return false;
    }
}
