package dev.rookery.internal.scheduling;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts the pending tasks of a scheduler, and lets threads wait for them to finish. This is the {@code space}
 * semaphore in Algorithm 1 of Burgos et al. The submitter adds tasks and the workers retire them, and the two counts
 * are on separate cache lines.
 */
public final class PendingCounter {
    private static final int LONGS_APART = 16;
    private static final int ADDED = LONGS_APART;
    /** The submitter's last reading of {@link #RETIRED}. */
    private static final int RETIRED_SEEN = ADDED + 1;

    private static final int RETIRED = 2 * LONGS_APART;
    /** The lowest count of retired tasks that a thread waits for. */
    private static final int AWAITED = RETIRED + 1;

    private static final long SHORT_WAIT_MILLIS = 1;
    private static final long FOREVER = 0;

    private final AtomicLongArray counts = new AtomicLongArray(3 * LONGS_APART);
    public final int capacity;
    private boolean abandoned;

    PendingCounter(int capacity) {
        this.capacity = capacity;
        counts.set(AWAITED, Long.MAX_VALUE);
    }

    /** Only the submitter may call this. */
    boolean hasRoom() {
        long added = counts.getPlain(ADDED);
        if (added - counts.getPlain(RETIRED_SEEN) >= capacity) {
            counts.setPlain(RETIRED_SEEN, counts.get(RETIRED));
        }
        return added - counts.getPlain(RETIRED_SEEN) < capacity;
    }

    /** Only the submitter may call this. */
    public void add() {
        counts.setRelease(ADDED, counts.getPlain(ADDED) + 1);
    }

    /** Frees the capacity of tasks that are done and that are no longer in any queue. */
    public void retire(int tasks) {
        if (counts.addAndGet(RETIRED, tasks) >= counts.get(AWAITED)) {
            wakeWaiters();
        }
    }

    /** Only the submitter may call this. */
    public int pending() {
        return (int) (counts.getPlain(ADDED) - counts.get(RETIRED));
    }

    boolean isEmpty() {
        // In this order, equal counts mean that there was a moment with nothing pending.
        return counts.get(RETIRED) == counts.get(ADDED);
    }

    /**
     * Waits for free capacity; only the submitter may call this. It first waits briefly for half of the capacity, so
     * that the submitter is not woken for every task.
     */
    void awaitRoom() throws InterruptedException {
        long added = counts.getPlain(ADDED);
        awaitRetired(added - capacity / 2, SHORT_WAIT_MILLIS);
        awaitRetired(added - capacity + 1, FOREVER);
    }

    /**
     * Waits until at most that many tasks are pending, and returns true, or until none has been retired for a
     * millisecond. Only the submitter may call this.
     */
    public boolean awaitAtMost(int tasks) throws InterruptedException {
        int before;
        do {
            before = pending();
            awaitRetired(counts.getPlain(ADDED) - tasks, SHORT_WAIT_MILLIS);
        } while (pending() > tasks && pending() < before);
        return pending() <= tasks;
    }

    /** Waits until as many tasks have been retired as had been added. It may return early. */
    void awaitAdded() throws InterruptedException {
        awaitRetired(counts.get(ADDED), FOREVER);
    }

    /** Ends all current waits, and makes later waits return at once. */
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
