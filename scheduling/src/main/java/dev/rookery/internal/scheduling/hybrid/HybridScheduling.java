package dev.rookery.internal.scheduling.hybrid;

import dev.rookery.internal.scheduling.IndexSets;
import dev.rookery.internal.scheduling.Queues;
import dev.rookery.internal.scheduling.ScheduledTask;
import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.Sharding;
import dev.rookery.internal.scheduling.keygraph.KeyGraph;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jctools.queues.MpscArrayQueue;
import org.jctools.queues.SpmcArrayQueue;
import org.jctools.queues.SpscArrayQueue;

/**
 * Hybrid scheduling: Algorithms 6 to 10 of Burgos et al., "Exploiting Concurrency in Sharded Parallel State Machine
 * Replication", with a {@link KeyGraph} for each shard. The submitter is the classifier. A task that spans shards
 * enters the graph of each, and a counter tells when it is ready in all of them.
 *
 * <p>Two things differ from the paper. A shard's parallelizer is a role, not a thread: a worker that runs out of ready
 * tasks takes the role for one batch, and a worker that finds the role taken moves on. And workers belong to no shard
 * but visit all shards in turn, so a hot shard gets every worker that has nothing else to do.
 */
public class HybridScheduling extends SchedulingAlgorithm {
    /** Large enough to amortize taking the parallelizer's role, and small enough to stay in the cache. */
    private static final int BATCH_TASKS = 256;
    /** Keeps the workers' cursors on separate cache lines. */
    private static final int INTS_APART = 32;

    private static final AtomicIntegerFieldUpdater<Node> AWAITED =
            AtomicIntegerFieldUpdater.newUpdater(Node.class, "awaited");

    private final Shard[] shards;
    /** The shard that each worker last found work in. */
    private final int[] cursors;

    private final IndexSets shardSets;
    private int keylessTurn;

    public HybridScheduling(int workers, int shards, int capacity) {
        super(workers, capacity);
        Queues.checkAffordable(shards, "shards", capacity);
        this.shards = new Shard[shards];
        Arrays.setAll(this.shards, id -> new Shard(id, shards, capacity));
        this.shardSets = new IndexSets(shards);
        this.cursors = new int[(workers + 1) * INTS_APART];
        for (int worker = 0; worker < workers; worker++) {
            cursors[cursorOf(worker)] = worker % shards;
        }
    }

    /** Algorithm 7. */
    @Override
    protected final void add(Task task) {
        Footprint footprint = task.footprint();
        Node node = new Node(task, footprint, shardsOf(footprint));
        pendingTasks.add();
        for (int shard : node.shardIds) {
            Queues.put(shards[shard].arrivals, node);
        }
        parking.wakeAny();
    }

    private int[] shardsOf(Footprint footprint) {
        if (footprint.coversEverything()) {
            return shardSets.all();
        }
        if (footprint.keyCount() == 1) {
            return shardSets.only(Sharding.shardOf(footprint.key(0), shards.length));
        }
        if (footprint.keyCount() == 0) {
            keylessTurn = next(keylessTurn);
            return shardSets.only(keylessTurn);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            shardSets.choose(Sharding.shardOf(footprint.key(i), shards.length));
        }
        return shardSets.takeChosen();
    }

    /** A worker tries all other shards before it parallelizes the shard that it has emptied, so no shard starves. */
    @Override
    protected final boolean step(int agent) {
        int shard = cursors[cursorOf(agent)];
        if (runReady(agent, shards[shard])) {
            return true;
        }
        for (int tried = 0; tried < shards.length; tried++) {
            shard = next(shard);
            if (shards[shard].tryParallelize() || runReady(agent, shards[shard])) {
                cursors[cursorOf(agent)] = shard;
                return true;
            }
        }
        return false;
    }

    @Override
    protected final boolean hasWork(int agent) {
        for (Shard shard : shards) {
            if (!shard.ready.isEmpty() || shard.needsParallelizer()) {
                return true;
            }
        }
        return false;
    }

    /** Algorithm 9. */
    private boolean runReady(int agent, Shard from) {
        Node node = from.ready.poll();
        if (node == null) {
            return false;
        }
        shareRemainingWork(agent);
        if (node.run()) {
            node.awaitEveryShard();
            for (int shard : node.shardIds) {
                Queues.put(shards[shard].returns, node);
            }
        }
        return true;
    }

    private int next(int shard) {
        return shard + 1 == shards.length ? 0 : shard + 1;
    }

    private static int cursorOf(int worker) {
        return (worker + 1) * INTS_APART;
    }

    private final class Node extends ScheduledTask {
        final Footprint footprint;
        final int[] shardIds;
        /**
         * Before the task runs: the number of shards that have yet to insert it (the paper's {@code rem_s}), plus the
         * {@link KeyGraph} grants that it waits for. Afterwards: the number of shards that have yet to remove it.
         */
        volatile int awaited;

        Node(Task task, Footprint footprint, int[] shardIds) {
            super(task);
            this.footprint = footprint;
            this.shardIds = shardIds;
            awaitEveryShard();
        }

        void awaitEveryShard() {
            AWAITED.lazySet(this, shardIds.length);
        }

        /** Adds to the count, and returns whether it has reached zero. */
        boolean addAndTestZero(int change) {
            if (shardIds.length > 1) {
                return AWAITED.addAndGet(this, change) == 0;
            }
            // Only one parallelizer at a time updates a single-shard task, so this need not be atomic (section 6.3).
            int left = awaited + change;
            if (left != 0) {
                AWAITED.lazySet(this, left);
            }
            return left == 0;
        }

        @Override
        protected void requeue() {
            Queues.put(shards[shardIds[0]].returns, this);
            parking.wakeAny();
        }
    }

    /**
     * Only the shard's current parallelizer takes from {@code arrivals} and {@code returns}, or adds to {@code ready}.
     */
    private final class Shard {
        final SpscArrayQueue<Node> arrivals;
        /** Nodes that are done, or have been resumed. */
        final MpscArrayQueue<Node> returns;

        final SpmcArrayQueue<Node> ready;
        private final AtomicBoolean roleTaken = new AtomicBoolean();
        private final KeyGraph<Node> graph;

        Shard(int id, int shards, int capacity) {
            arrivals = new SpscArrayQueue<>(capacity);
            returns = new MpscArrayQueue<>(capacity);
            ready = new SpmcArrayQueue<>(capacity);
            graph = new KeyGraph<>(id, shards, node -> testReady(node, -1));
        }

        /**
         * False while a worker is the parallelizer: that worker is awake, and checks again after it gives up the role.
         */
        boolean needsParallelizer() {
            return !roleTaken.get() && !(returns.isEmpty() && arrivals.isEmpty());
        }

        /** Algorithms 8 and 10. */
        boolean tryParallelize() {
            if (!needsParallelizer() || !roleTaken.compareAndSet(false, true)) {
                return false;
            }
            int handled = takeReturns() + takeArrivals();
            roleTaken.set(false);
            return handled > 0;
        }

        private int takeReturns() {
            int taken = 0;
            int retired = 0;
            for (Node node; taken < 2 * BATCH_TASKS && (node = returns.relaxedPoll()) != null; taken++) {
                if (node.isDone()) {
                    graph.remove(node.footprint);
                    retired += node.addAndTestZero(-1) ? 1 : 0;
                } else {
                    Queues.put(ready, node);
                }
            }
            if (retired > 0) {
                pendingTasks.retire(retired);
            }
            return taken;
        }

        private int takeArrivals() {
            int taken = 0;
            for (Node node; taken < BATCH_TASKS && (node = arrivals.poll()) != null; taken++) {
                testReady(node, graph.insert(node, node.footprint) - 1);
            }
            return taken;
        }

        private void testReady(Node node, int change) {
            if (node.addAndTestZero(change)) {
                Queues.put(ready, node);
            }
        }
    }
}
