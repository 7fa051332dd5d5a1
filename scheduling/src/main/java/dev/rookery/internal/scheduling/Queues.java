package dev.rookery.internal.scheduling;

import java.util.Queue;

/**
 * Helpers for the schedulers' bounded queues. Each queue is as large as the scheduler's capacity and holds a task at
 * most once, so it never overflows.
 */
public final class Queues {
    private static final long MAX_SLOTS = 1 << 25;

    private Queues() {}

    /** Queues allocate their memory at the start, so settings that are harmless alone can multiply into gigabytes. */
    public static void checkAffordable(int count, String owners, int capacity) {
        if ((long) count * capacity > MAX_SLOTS) {
            throw new IllegalArgumentException("the queues of " + count + " " + owners + " with a capacity of "
                    + capacity + " are too large; lower the capacity to " + MAX_SLOTS / count);
        }
    }

    public static <T> void put(Queue<T> queue, T element) {
        if (!queue.offer(element)) {
            throw new AssertionError("a queue holds more tasks than the scheduler's capacity");
        }
    }
}
