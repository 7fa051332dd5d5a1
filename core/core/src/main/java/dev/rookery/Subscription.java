package dev.rookery;

import java.util.concurrent.CompletableFuture;

/** A client's interest in the events of one key. See {@link Client#subscribe}. */
public interface Subscription extends AutoCloseable {
    /**
     * Completes when no more events come: normally after {@link #close()}, or with what the listener threw, or with a
     * {@link SubscriptionLostException}. To continue after that, subscribe again and then read the key.
     */
    CompletableFuture<Void> ended();

    @Override
    void close();
}
