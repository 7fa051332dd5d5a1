package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.StoreClient;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/**
 * A peer's client whose writes any thread adds to a queue, and one thread of its own sends.
 *
 * @param <Q> the kind of queue, which depends on whether that thread polls or waits
 */
public abstract class QueueingClient<Q extends Queue<PendingPut>> implements StoreClient {
    protected final Q unsent;

    /** @param newQueue makes a queue with the given capacity, which no load's window fills */
    protected QueueingClient(IntFunction<Q> newQueue) {
        this.unsent = newQueue.apply(2 * CommandLoad.MAX_OUTSTANDING);
    }

    @Override
    public final CompletableFuture<?> put(String key, byte[] value) {
        PendingPut put = new PendingPut(key, value);
        unsent.add(put);
        return put;
    }

    @Override
    public final boolean takesPutsFromReplies() {
        return true;
    }
}
