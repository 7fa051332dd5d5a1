package dev.rookery.internal.scheduling.auto;

import static dev.rookery.internal.scheduling.auto.RingPool.NONE;

import java.util.Arrays;

/**
 * Removes finished tasks from the {@link TaskGraph}, and collects the tasks that this makes ready. Each thread has its
 * own remover.
 *
 * <p>Consecutive tasks often share groups: those of the whole state, and that of a key which many read. They leave such
 * a group with one update, so that workers seldom contend for it.
 */
final class TaskRemover {
    private static final int COMBINED_GROUPS = TaskGraph.STATE_GROUPS + 1;

    private final RingPool<TaskNode> nodes;
    private final RingPool<KeyLockGroup> groups;
    private final NodeList released;

    /** By a group's index in its tasks: the group, and how many of its members have yet to be taken out. */
    private final int[] deferredGroups = new int[COMBINED_GROUPS];

    private final int[] deferredMembers = new int[COMBINED_GROUPS];

    /** Puts each task that becomes ready at the front of {@code released}. */
    TaskRemover(TaskGraph graph, NodeList released) {
        this.nodes = graph.nodes;
        this.groups = graph.groups;
        this.released = released;
        Arrays.fill(deferredGroups, NONE);
    }

    /** Frees the node. The removal is complete after {@link #flush}. */
    void remove(TaskNode node) {
        for (int i = 0; i < node.groupCount(); i++) {
            int group = node.group(i);
            if (i >= COMBINED_GROUPS) {
                leave(group, 1);
            } else if (group != NONE) {
                if (group != deferredGroups[i]) {
                    flush(i);
                    deferredGroups[i] = group;
                }
                deferredMembers[i]++;
            }
        }
        node.free();
    }

    /** Completes the removals, but for the groups of the whole state, which all workers share. */
    void flushKeys() {
        flush(TaskGraph.STATE_GROUPS);
    }

    void flush() {
        for (int i = 0; i < COMBINED_GROUPS; i++) {
            flush(i);
        }
    }

    private void flush(int index) {
        if (deferredMembers[index] > 0) {
            leave(deferredGroups[index], deferredMembers[index]);
            deferredMembers[index] = 0;
        }
    }

    private void leave(int group, int members) {
        int successor = groups.get(group).leave(members);
        if (successor == NONE) {
            return;
        }
        for (long waiter = groups.get(successor).grant(); waiter != KeyLockGroup.NO_WAITER; ) {
            TaskNode node = nodes.get(TaskNode.idOf(waiter));
            // Another thread may run the task and reuse its node once it has this grant.
            waiter = node.waiterAfter(waiter);
            if (node.addAwaited(-1)) {
                released.addFirst(node);
            }
        }
    }
}
