package dev.rookery.internal.scheduling;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts the tasks in a scheduler, and lets threads wait for them to leave: the paper's {@code space} semaphore. The
 * submitter adds and workers retire, each on a cache line of its own.
 */
public final class PendingCounter {
    private static final int LONGS_APART = 16;
    private static final int ADDED = LONGS_APART;
    /** The submitter's last reading of {@link #RETIRED}. */
    private static final int RETIRED_SEEN = ADDED + 1;

    private static final int RETIRED = 2 * LONGS_APART;
    /** The lowest count of retired tasks that a thread waits for. */
    private static final int AWAITED = RETIRED + 1;

    private static final long PATIENCE_MILLIS = 1;
    private static final long FOREVER = 0;

    private final AtomicLongArray counts = new AtomicLongArray(3 * LONGS_APART);
    public final int capacity;
    private boolean abandoned;

    PendingCounter(int capacity) {
        this.capacity = capacity;
        counts.set(AWAITED, Long.MAX_VALUE);
    }

    /** For the submitter. */
    boolean hasRoom() {
        long added = counts.getPlain(ADDED);
        if (added - counts.getPlain(RETIRED_SEEN) >= capacity) {
            counts.setPlain(RETIRED_SEEN, counts.get(RETIRED));
        }
        return added - counts.getPlain(RETIRED_SEEN) < capacity;
    }

    /** For the submitter. */
    public void add() {
        counts.setRelease(ADDED, counts.getPlain(ADDED) + 1);
    }

    /** Gives back the room of tasks that are done, and that no queue holds any more. */
    public void retire(int tasks) {
        if (counts.addAndGet(RETIRED, tasks) >= counts.get(AWAITED)) {
            wakeWaiters();
        }
    }

    /** For the submitter. */
    public int pending() {
        return (int) (counts.getPlain(ADDED) - counts.get(RETIRED));
    }

    boolean isEmpty() {
        // In this order, equal counts mean that there was a moment with nothing pending.
        return counts.get(RETIRED) == counts.get(ADDED);
    }

    /** For the submitter. It holds out briefly for half the room, so that it is not woken for every task. */
    void awaitRoom() throws InterruptedException {
        long added = counts.getPlain(ADDED);
        awaitRetired(added - capacity / 2, PATIENCE_MILLIS);
        awaitRetired(added - capacity + 1, FOREVER);
    }

    /** For the submitter. It waits until all tasks have left, or none has for a moment. */
    public void awaitLull() throws InterruptedException {
        int before;
        do {
            before = pending();
            awaitRetired(counts.getPlain(ADDED), PATIENCE_MILLIS);
        } while (pending() < before);
    }

    /** Waits until as many tasks have been retired as had been added. It may return early. */
    void awaitAdded() throws InterruptedException {
        awaitRetired(counts.get(ADDED), FOREVER);
    }

    /** Ends all waiting, now and later. */
    synchronized void abandon() {
        abandoned = true;
        notifyAll();
    }

    @SuppressWarnings("WaitNotInLoop") // The callers loop, since they also have to notice a stop.
    private synchronized void awaitRetired(long count, long timeoutMillis) throws InterruptedException {
        if (counts.get(RETIRED) >= count) {
            return;
        }
        counts.set(AWAITED, Math.min(count, counts.get(AWAITED)));
        if (counts.get(RETIRED) < count && !abandoned) {
            wait(timeoutMillis);
        }
    }

    private synchronized void wakeWaiters() {
        counts.set(AWAITED, Long.MAX_VALUE);
        notifyAll();
    }
}
