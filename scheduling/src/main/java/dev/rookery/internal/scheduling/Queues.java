package dev.rookery.internal.scheduling;

import java.util.Queue;

/** Every queue here is as large as the backlog and holds a task at most once, so it is never full. */
final class Queues {
    private Queues() {}

    static <T> void put(Queue<T> queue, T element) {
        if (!queue.offer(element)) {
            throw new AssertionError("a queue holds more tasks than the backlog admitted");
        }
    }
}
