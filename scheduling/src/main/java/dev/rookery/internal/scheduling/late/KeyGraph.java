package dev.rookery.internal.scheduling.late;

import dev.rookery.internal.scheduling.Sharding;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The dependency graph of one shard, indexed by key. It stands in for {@code calculateDependencies} of the paper's
 * Algorithm 3, which compares a new task with every pending one. For one thread at a time.
 *
 * <p>The tasks that use a key stand in its line in the order of insertion, and those at the front hold it: one writer,
 * or a run of readers. A task is ready when it holds all its keys. So inserting and removing cost a constant for each
 * key, however many tasks are pending, and a task waits only for those that it conflicts with, directly or not.
 *
 * @param <N> what the caller knows a task by
 */
public final class KeyGraph<N> {
    /** Tasks hold a line together if their mode is the same, and is not exclusive. */
    private enum Mode {
        EXCLUSIVE,
        SHARED,
        READS_EVERY_KEY,
        WRITES_SOME_KEY
    }

    /** How many lines, and how many waiters, are kept for reuse. */
    private static final int MAX_SPARES = 1 << 14;

    private final int shard;
    private final int shards;
    private final Consumer<N> onGrant;

    /** Every task stands here, so that one that writes everything can exclude them all. */
    private final Line everyone = new Line();
    /** Keeps tasks that read everything apart from tasks that write, and neither kind from its own. */
    private final Line scansAndWrites = new Line();

    /** Only keys with pending tasks. */
    private final KeyIndex<Line> lines = new KeyIndex<>();

    private final Deque<Line> spareLines = new ArrayDeque<>();
    private final Deque<Waiter<N>> spareWaiters = new ArrayDeque<>();

    /** Ignores the keys of other shards. {@code onGrant} hears of each wait that ends, during {@link #remove}. */
    public KeyGraph(int shard, int shards, Consumer<N> onGrant) {
        this.shard = shard;
        this.shards = shards;
        this.onGrant = onGrant;
    }

    /** Adds a task after all others, and returns the number of grants that it must wait for. */
    public int insert(N node, Footprint footprint) {
        return insert(node, footprint, i -> owns(footprint.key(i)));
    }

    /** Like the other, but heeds only the keys at the indexes that {@code heeded} accepts. */
    public int insert(N node, Footprint footprint, IntPredicate heeded) {
        if (footprint.coversEverything() && !footprint.isReadOnly()) {
            return everyone.join(node, Mode.EXCLUSIVE);
        }
        int waits = everyone.join(node, Mode.SHARED);
        if (footprint.coversEverything()) {
            waits += scansAndWrites.join(node, Mode.READS_EVERY_KEY);
        } else if (!footprint.isReadOnly()) {
            waits += scansAndWrites.join(node, Mode.WRITES_SOME_KEY);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            if (heeded.test(i)) {
                waits += lineOf(footprint.key(i)).join(node, footprint.writesKey(i) ? Mode.EXCLUSIVE : Mode.SHARED);
            }
        }
        return waits;
    }

    /** How many tasks it has, but for those behind one that writes everything. */
    public int size() {
        return everyone.holders;
    }

    /** Whether {@link #insert} would return 0. It changes nothing. */
    public boolean isClearFor(Footprint footprint) {
        if (everyone.holders == 0) {
            return true;
        }
        if (!everyone.admits(Mode.SHARED)) {
            return false;
        }
        if (footprint.coversEverything()) {
            return footprint.isReadOnly() && scansAndWrites.admits(Mode.READS_EVERY_KEY);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            Line line = lines.get(footprint.key(i));
            if (line != null && !line.admits(footprint.writesKey(i) ? Mode.EXCLUSIVE : Mode.SHARED)) {
                return false;
            }
        }
        return footprint.isReadOnly() || scansAndWrites.admits(Mode.WRITES_SOME_KEY);
    }

    /** Removes a task that has had all its grants. */
    public void remove(Footprint footprint) {
        remove(footprint, i -> owns(footprint.key(i)));
    }

    /** For a task that was inserted with these keys heeded. */
    public void remove(Footprint footprint, IntPredicate heeded) {
        everyone.leave();
        // Those that read everything, and those that write something less than everything.
        if (footprint.coversEverything() == footprint.isReadOnly()) {
            scansAndWrites.leave();
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            if (heeded.test(i)) {
                Line line = Objects.requireNonNull(lines.get(footprint.key(i)));
                line.leave();
                if (line.holders == 0) {
                    lines.remove(line);

                    keep(spareLines, line);
                }
            }
        }
    }

    private Line lineOf(String key) {
        Line line = lines.get(key);
        if (line == null) {
            line = spareLines.isEmpty() ? new Line() : spareLines.pop();
            lines.add(key, line);
        }
        return line;
    }

    private static <T> void keep(Deque<T> spares, T spare) {
        if (spares.size() < MAX_SPARES) {
            spares.push(spare);
        }
    }

    private boolean owns(String key) {
        return shards == 1 || Sharding.shardOf(key, shards) == shard;
    }

    /** A count of holders, and the tasks that wait behind them. With no holders, nobody waits. */
    private final class Line extends KeyIndex.Entry<Line> {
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
