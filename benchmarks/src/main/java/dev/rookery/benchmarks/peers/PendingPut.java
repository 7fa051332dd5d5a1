package dev.rookery.benchmarks.peers;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A write that waits in a peer's client. It is its own future, so a write costs the client one object. */
public final class PendingPut extends CompletableFuture<@Nullable Void> {
    public final String key;
    public final byte[] value;

    /** @param key at most 127 characters of ASCII */
    public PendingPut(String key, byte[] value) {
        this.key = key;
        this.value = value;
    }
}
