package dev.rookery.internal.scheduling.auto;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.scheduling.ScheduledTask;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A task's node in the {@link TaskGraph}. Nodes are pooled, and reused for later tasks. */
final class TaskNode extends ScheduledTask implements RingPool.Item {
    private static final AtomicIntegerFieldUpdater<TaskNode> AWAITED =
            AtomicIntegerFieldUpdater.newUpdater(TaskNode.class, "awaited");
    private static final AtomicIntegerFieldUpdater<TaskNode> IN_USE =
            AtomicIntegerFieldUpdater.newUpdater(TaskNode.class, "inUse");

    private static final int MIN_GROUPS = 4;
    /** A free node keeps no longer arrays, so that a few large footprints do not leave all nodes large. */
    private static final int MAX_KEPT_GROUPS = 32;

    /** Stands for the index in a waiter that ends its list. Most lists have one waiter, and so touch no array. */
    private static final int LAST_WAITER = Integer.MAX_VALUE;

    private static final int[] NO_GROUPS = {};
    private static final long[] NO_WAITERS = {};

    final int id;
    /** The next node in the {@link NodeList} that holds this node. */
    int next;

    private final Consumer<TaskNode> onResume;
    private TaskKinds.@Nullable Kind kind;

    /** The numbers of the task's {@link KeyLockGroup}s. */
    private int[] groups = new int[MIN_GROUPS];

    private int groupCount;
    /** For each group in which the task waits, the waiter that came before it. */
    private long[] nextWaiters = NO_WAITERS;

    /** The number of groups in which the task waits. It is negative if some were granted during the insert. */
    private volatile int awaited;

    private volatile int inUse;

    TaskNode(int id, Consumer<TaskNode> onResume) {
        this.id = id;
        this.onResume = onResume;
    }

    @Override
    public boolean isFree() {
        return inUse == 0;
    }

    void reserve() {
        IN_USE.lazySet(this, 1);
    }

    void free() {
        if (groups.length > MAX_KEPT_GROUPS) {
            groups = NO_GROUPS;
            nextWaiters = NO_WAITERS;
        }
        IN_USE.lazySet(this, 0);
    }

    /** Readies the node for an insert. */
    @SuppressWarnings("ReferenceEquality")
    void prepare(TaskKinds.Kind taskKind, int maxGroups) {
        // Skip a redundant store, which would run the garbage collector's write barrier.
        if (kind != taskKind) {
            kind = taskKind;
        }
        if (groups.length < maxGroups) {
            groups = new int[Math.max(MIN_GROUPS, maxGroups)];
        }
        groupCount = 0;
    }

    TaskKinds.Kind kind() {
        return requireNonNull(kind);
    }

    int groupCount() {
        return groupCount;
    }

    int group(int index) {
        return groups[index];
    }

    void addGroup(int group) {
        groups[groupCount++] = group;
    }

    /**
     * Links the task in front of a waiter of its latest group, and returns the task's own waiter: its number, and the
     * index of that group.
     */
    long waitBefore(long waiter) {
        if (waiter == KeyLockGroup.NO_WAITER) {
            return ((long) id << Integer.SIZE) | LAST_WAITER;
        }
        if (nextWaiters.length < groups.length) {
            nextWaiters = new long[groups.length];
        }
        nextWaiters[groupCount - 1] = waiter;
        return ((long) id << Integer.SIZE) | (groupCount - 1);
    }

    static int idOf(long waiter) {
        return (int) (waiter >>> Integer.SIZE);
    }

    /** The waiter that follows a waiter of this node. */
    long waiterAfter(long waiter) {
        int index = (int) waiter;
        return index == LAST_WAITER ? KeyLockGroup.NO_WAITER : nextWaiters[index];
    }

    /** Changes the number of groups in which the task waits, and returns whether that has made the task ready. */
    boolean addAwaited(int change) {
        return AWAITED.addAndGet(this, change) == 0;
    }

    boolean isWaiting() {
        return awaited > 0;
    }

    @Override
    protected void requeue() {
        onResume.accept(this);
    }
}
