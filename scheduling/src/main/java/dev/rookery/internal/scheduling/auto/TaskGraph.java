package dev.rookery.internal.scheduling.auto;

import static dev.rookery.internal.scheduling.auto.RingPool.NONE;

import dev.rookery.scheduling.Footprint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The dependency graph of the {@code auto} scheduler, without a lock. Only the submitter inserts tasks and looks up
 * keys. The thread that has run a task removes it, with a {@link TaskRemover}, and needs no look-up for that.
 *
 * <p>A task is a member of one {@link KeyLockGroup} for each of its keys, and is ready when all those are granted. So it
 * waits only for tasks that it conflicts with, directly or transitively, and tasks on different keys share no memory.
 */
final class TaskGraph {
    /** How a task uses the whole state. Consecutive tasks of the same mode share a group, unless that is exclusive. */
    private enum Mode {
        EXCLUSIVE,
        SHARED,
        READS_EVERY_KEY,
        WRITES_SOME_KEY
    }

    /** A task's first groups are those of the two {@link StateChain}s. */
    static final int STATE_GROUPS = 2;

    /** An empty graph keeps no more groups than this. */
    private static final int MAX_KEPT_GROUPS = 1 << 18;

    final RingPool<TaskNode> nodes;
    final RingPool<KeyLockGroup> groups = new RingPool<>(KeyLockGroup::new);

    private GroupIndex index = new GroupIndex(groups);
    /** Has every task, so that a task that writes everything can exclude all others. */
    private final StateChain allTasks = new StateChain();
    /** Makes tasks that read everything and tasks that write exclude each other. */
    private final StateChain scansAndWrites = new StateChain();

    private final PaddedAtomicLong lastToWait = new PaddedAtomicLong();

    /** {@code onResume} gets the node of a parked task that can run again, on any thread. */
    TaskGraph(Consumer<TaskNode> onResume) {
        this.nodes = new RingPool<>(id -> new TaskNode(id, onResume));
        lastToWait.setRelease(NONE);
    }

    TaskNode newNode() {
        TaskNode node = nodes.take();
        node.reserve();
        return node;
    }

    /** Adds a task after all others, and returns whether it is ready. If not, a {@link TaskRemover} will release it. */
    boolean insert(TaskNode node, Footprint footprint, TaskKinds.Kind kind) {
        boolean everything = footprint.coversEverything();
        boolean writes = !footprint.isReadOnly();
        node.prepare(kind, STATE_GROUPS + footprint.keyCount());
        int waits = allTasks.join(node, everything && writes ? Mode.EXCLUSIVE : Mode.SHARED) ? 1 : 0;
        if (everything == writes) {
            node.addGroup(NONE);
        } else if (scansAndWrites.join(node, everything ? Mode.READS_EVERY_KEY : Mode.WRITES_SOME_KEY)) {
            waits++;
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            waits += joinKey(node, footprint.key(i), footprint.writesKey(i)) ? 1 : 0;
        }
        if (waits == 0) {
            return true;
        }
        lastToWait.setRelease(node.id);
        return node.addAwaited(waits);
    }

    /**
     * Whether an insert would find the task ready. If so, the caller sees the writes of all tasks that conflict with
     * it. It may return false for a task that would be ready.
     */
    boolean isClearFor(Footprint footprint) {
        if (footprint.coversEverything()
                || !allTasks.admits(Mode.SHARED)
                || !(footprint.isReadOnly() || scansAndWrites.admits(Mode.WRITES_SOME_KEY))) {
            return false;
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            KeyLockGroup last = index.find(footprint.key(i));
            if (last != null && (footprint.writesKey(i) || !last.admitsReader())) {
                return false;
            }
        }
        return true;
    }

    /** Whether the latest task that had to wait for another still does. Any thread may call this. */
    boolean hasWaitingTask() {
        int id = (int) lastToWait.get();
        return id != NONE && nodes.get(id).isWaiting();
    }

    /** Whether large footprints have left more groups behind than are worth keeping. */
    boolean isOversized() {
        return groups.size() > MAX_KEPT_GROUPS;
    }

    /** Drops the groups. No task may be pending. */
    void shrink() {
        groups.clear();
        index = new GroupIndex(groups);
        allTasks.last = null;
        scansAndWrites.last = null;
    }

    /** Returns whether the task has to wait. */
    @SuppressWarnings("ReferenceEquality")
    private boolean joinKey(TaskNode node, String key, boolean writes) {
        KeyLockGroup last = index.find(key);
        if (last != null && !writes && last.tryJoin()) {
            node.addGroup(last.id);
            return last.tryWait(node);
        }
        KeyLockGroup group = groups.take();
        group.open(key, writes, 1);
        index.put(key, group, last);
        node.addGroup(group.id);
        // The last group may have ended since it was found, and be the one that was just taken.
        return last != null && last != group && group.follow(last, 0, node);
    }

    /**
     * The chain of groups for the whole state. Nearly every task joins the same group, so the submitter opens it with
     * more members than can ever come, counts the real ones by itself, and corrects the number when it closes the
     * group.
     */
    private final class StateChain {
        private static final long MAX_MEMBERS = 1L << 61;

        private final PaddedAtomicLong joined = new PaddedAtomicLong();

        @Nullable
        KeyLockGroup last;

        private Mode lastMode = Mode.EXCLUSIVE;

        boolean admits(Mode mode) {
            KeyLockGroup group = last;
            return group == null || (mode == lastMode && group.isGranted());
        }

        /** Returns whether the task has to wait. */
        boolean join(TaskNode node, Mode mode) {
            KeyLockGroup before = last;
            if (before != null && mode == lastMode && mode != Mode.EXCLUSIVE) {
                joined.setRelease(joined.getPlain() + 1);
                node.addGroup(before.id);
                return before.tryWait(node);
            }
            KeyLockGroup group = groups.take();

            group.open("", mode == Mode.EXCLUSIVE, MAX_MEMBERS);
            node.addGroup(group.id);
            long absent = MAX_MEMBERS - joined.getPlain();
            joined.setRelease(1);
            last = group;
            lastMode = mode;
            return before != null && group.follow(before, absent, node);
        }
    }
}
