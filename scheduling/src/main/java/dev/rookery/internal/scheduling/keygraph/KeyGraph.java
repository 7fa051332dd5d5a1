package dev.rookery.internal.scheduling.keygraph;

import dev.rookery.internal.scheduling.Sharding;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The dependency graph of one shard, indexed by key. It replaces {@code calculateDependencies} in Algorithm 3 of Burgos
 * et al., which compares a new task with every pending task. Not thread-safe.
 *
 * <p>Each key has a FIFO lock queue. The tasks at the front hold the key: one writer, or consecutive readers. A waiting
 * task gets a <i>grant</i> when it comes to hold a key, and is ready when it holds all its keys. So inserting and
 * removing take constant time for each key, however many tasks are pending, and a task waits only for tasks that it
 * conflicts with, directly or transitively.
 *
 * @param <N> the caller's handle for a task
 */
public final class KeyGraph<N> {
    /** Tasks hold a lock together if their mode is the same, and is not exclusive. */
    private enum Mode {
        EXCLUSIVE,
        SHARED,
        READS_EVERY_KEY,
        WRITES_SOME_KEY
    }

    /** How many lock queues, and how many waiters, are kept for reuse. */
    private static final int MAX_SPARES = 1 << 14;

    private final int shard;
    private final int shards;
    private final Consumer<N> onGrant;

    /** Every task takes this lock, so that a task that writes everything can exclude all others. */
    private final LockQueue globalLock = new LockQueue();
    /** Makes tasks that read everything and tasks that write exclude each other. Tasks of the same kind share it. */
    private final LockQueue scansAndWrites = new LockQueue();

    /** Only keys with pending tasks. */
    private final KeyIndex<LockQueue> locks = new KeyIndex<>();

    private final Deque<LockQueue> spareLocks = new ArrayDeque<>();
    private final Deque<Waiter<N>> spareWaiters = new ArrayDeque<>();

    /** Ignores the keys of other shards. {@code onGrant} is called for each grant, during {@link #remove}. */
    public KeyGraph(int shard, int shards, Consumer<N> onGrant) {
        this.shard = shard;
        this.shards = shards;
        this.onGrant = onGrant;
    }

    /** Adds a task after all others, and returns the number of grants that it must wait for. */
    public int insert(N node, Footprint footprint) {
        return insert(node, footprint, i -> owns(footprint.key(i)));
    }

    /** Like {@link #insert(Object, Footprint)}, but locks only the keys whose indexes the predicate accepts. */
    public int insert(N node, Footprint footprint, IntPredicate includesKey) {
        if (footprint.coversEverything() && !footprint.isReadOnly()) {
            return globalLock.join(node, Mode.EXCLUSIVE);
        }
        int waits = globalLock.join(node, Mode.SHARED);
        if (footprint.coversEverything()) {
            waits += scansAndWrites.join(node, Mode.READS_EVERY_KEY);
        } else if (!footprint.isReadOnly()) {
            waits += scansAndWrites.join(node, Mode.WRITES_SOME_KEY);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            if (includesKey.test(i)) {
                waits += lockOf(footprint.key(i)).join(node, footprint.writesKey(i) ? Mode.EXCLUSIVE : Mode.SHARED);
            }
        }
        return waits;
    }

    /** The number of tasks in the graph, not counting tasks that wait behind a task that writes everything. */
    public int size() {
        return globalLock.holders;
    }

    /** Whether {@link #insert} would return 0. It changes nothing. */
    public boolean isClearFor(Footprint footprint) {
        if (globalLock.holders == 0) {
            return true;
        }
        if (!globalLock.admits(Mode.SHARED)) {
            return false;
        }
        if (footprint.coversEverything()) {
            return footprint.isReadOnly() && scansAndWrites.admits(Mode.READS_EVERY_KEY);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            LockQueue lock = locks.get(footprint.key(i));
            if (lock != null && !lock.admits(footprint.writesKey(i) ? Mode.EXCLUSIVE : Mode.SHARED)) {
                return false;
            }
        }
        return footprint.isReadOnly() || scansAndWrites.admits(Mode.WRITES_SOME_KEY);
    }

    /** Removes a task that has had all its grants. */
    public void remove(Footprint footprint) {
        remove(footprint, i -> owns(footprint.key(i)));
    }

    /** Removes a task that was inserted with the same predicate. */
    public void remove(Footprint footprint, IntPredicate includesKey) {
        globalLock.leave();
        // True for a task that reads everything, and for a task that writes some keys but not everything.
        if (footprint.coversEverything() == footprint.isReadOnly()) {
            scansAndWrites.leave();
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            if (includesKey.test(i)) {
                LockQueue lock = Objects.requireNonNull(locks.get(footprint.key(i)));
                lock.leave();
                if (lock.holders == 0) {
                    locks.remove(lock);

                    keep(spareLocks, lock);
                }
            }
        }
    }

    private LockQueue lockOf(String key) {
        LockQueue lock = locks.get(key);
        if (lock == null) {
            lock = spareLocks.isEmpty() ? new LockQueue() : spareLocks.pop();
            locks.add(key, lock);
        }
        return lock;
    }

    private static <T> void keep(Deque<T> spares, T spare) {
        if (spares.size() < MAX_SPARES) {
            spares.push(spare);
        }
    }

    private boolean owns(String key) {
        return shards == 1 || Sharding.shardOf(key, shards) == shard;
    }

    /** A FIFO lock: a count of holders, and the tasks that wait behind them. No task waits while there is no holder. */
    private final class LockQueue extends KeyIndex.Entry<LockQueue> {
        int holders;
        private Mode held = Mode.SHARED;
        private @Nullable Waiter<N> first;
        private @Nullable Waiter<N> last;

        boolean admits(Mode mode) {
            return last == null && hasRoomFor(mode);
        }

        /** Returns 1 if the task has to wait, or else 0. */
        int join(N node, Mode mode) {
            if (last == null && tryHold(mode)) {
                return 0;
            }
            Waiter<N> waiter = spareWaiters.isEmpty() ? new Waiter<>() : spareWaiters.pop();
            waiter.node = node;
            waiter.mode = mode;
            if (last == null) {
                first = waiter;
            } else {
                last.next = waiter;
            }
            last = waiter;
            return 1;
        }

        void leave() {
            holders--;
            for (Waiter<N> waiter = first; waiter != null && tryHold(waiter.mode); waiter = first) {
                first = waiter.next;
                if (first == null) {
                    last = null;
                }
                N granted = Objects.requireNonNull(waiter.node);
                waiter.node = null;
                waiter.next = null;
                keep(spareWaiters, waiter);
                onGrant.accept(granted);
            }
        }

        private boolean hasRoomFor(Mode mode) {
            return holders == 0 || (mode == held && mode != Mode.EXCLUSIVE);
        }

        private boolean tryHold(Mode mode) {
            if (!hasRoomFor(mode)) {
                return false;
            }
            held = mode;
            holders++;
            return true;
        }
    }

    private static final class Waiter<N> {
        @Nullable
        N node;

        Mode mode = Mode.SHARED;

        @Nullable
        Waiter<N> next;
    }
}
