package dev.rookery.benchmarks.load;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A client of a replicated map from strings to strings. One thread calls it. */
@FunctionalInterface
public interface StoreClient {

    /** Sends one write. The future completes once it is replicated and applied, with the value before, or null. */
    CompletableFuture<@Nullable String> put(String key, String value);

    /** As {@link #put}, for checks. A store whose writes do not give the value before reads it first. */
    default CompletableFuture<@Nullable String> exchange(String key, String value) {
        return put(key, value);
    }
}
