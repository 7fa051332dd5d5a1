package dev.rookery.internal.scheduling.auto;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * The ready tasks that no worker has taken. Those that were ready when submitted are in a ring, from which a worker
 * takes a batch with one atomic update. Those that were resumed, or that a worker had no room for, are in a list. Its
 * lock is taken once for a batch, and never for a submit.
 */
final class ReadyTasks {
    /** The numbers of nodes. It has room for all pending tasks. */
    private final AtomicIntegerArray ring;

    private final PaddedAtomicLong head = new PaddedAtomicLong();
    private final PaddedAtomicLong tail = new PaddedAtomicLong();

    private final NodeList shared;
    private final PaddedAtomicLong sharedSize = new PaddedAtomicLong();

    ReadyTasks(RingPool<TaskNode> nodes, int capacity) {
        this.ring = new AtomicIntegerArray(Integer.highestOneBit(2 * capacity - 1));
        this.shared = new NodeList(nodes);
    }

    boolean isEmpty() {
        return sharedSize.get() == 0 && head.get() == tail.get();
    }

    /** How many of the tasks that were ready when submitted are left. Only the submitter may call this. */
    int submitted() {
        return (int) (tail.getPlain() - head.get());
    }

    /** Only the submitter may call this. */
    void addSubmitted(TaskNode node) {
        long position = tail.getPlain();
        ring.setPlain(indexOf(position), node.id);
        tail.setRelease(position + 1);
    }

    void share(TaskNode node) {
        synchronized (shared) {
            shared.addLast(node);
            sharedSize.setRelease(shared.size());
        }
    }

    /** Empties the list. */
    void share(NodeList nodes) {
        synchronized (shared) {
            shared.takeAll(nodes);
            sharedSize.setRelease(shared.size());
        }
    }

    /** Fills the batch with one worker's share of the submitted tasks, and returns their number. */
    int takeSubmitted(int[] batch, int limit, int workers) {
        while (true) {
            long first = head.get();
            int count = shareOf(tail.get() - first, limit, workers);
            for (int i = 0; i < count; i++) {
                batch[i] = ring.getPlain(indexOf(first + i));
            }
            // The submitter overwrites only what is before the head, so the copy is good if the head has not moved.
            if (count == 0 || head.compareAndSet(first, first + count)) {
                return count;
            }
        }
    }

    /** Fills the batch with one worker's share of the other tasks, and returns their number. */
    int takeShared(int[] batch, int limit, int workers) {
        if (sharedSize.get() == 0) {
            return 0;
        }
        synchronized (shared) {
            int count = shareOf(shared.size(), limit, workers);
            for (int i = 0; i < count; i++) {
                batch[i] = shared.removeFirst().id;
            }
            sharedSize.setRelease(shared.size());
            return count;
        }
    }

    static int shareOf(long tasks, int limit, int workers) {
        return (int) Math.min(limit, workers == 1 ? tasks : (tasks + workers - 1) / workers);
    }

    private int indexOf(long position) {
        return (int) position & (ring.length() - 1);
    }
}
