package dev.rookery.internal.scheduling.late;

import dev.rookery.internal.scheduling.hybrid.HybridScheduling;

/**
 * The {@code late} scheduler: Algorithm 1 of Burgos et al., "Exploiting Concurrency in Sharded Parallel State Machine
 * Replication". All tasks enter one dependency graph, and any worker runs any task that is ready.
 *
 * <p>Late scheduling is hybrid scheduling with one shard (section 6.4 of the paper), so this class shares that code,
 * and its graph is indexed by key. {@link PairwiseLateScheduling} uses the paper's own graph, for any conflict
 * function.
 */
public final class LateScheduling extends HybridScheduling {
    public LateScheduling(int workers, int capacity) {
        super(workers, 1, capacity);
    }
}
