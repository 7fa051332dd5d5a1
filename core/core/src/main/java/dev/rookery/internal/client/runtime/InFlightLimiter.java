package dev.rookery.internal.client.runtime;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Bounds a client's open calls by number and by size. A replica keeps each result until the client has it, so a call's
 * weight is the size of its command plus that of its expected result, estimated from recent results of its class.
 * Thread-safe.
 *
 * <p>While there is room, a call takes no lock. Callers that must wait queue up, and the first of them reserves its
 * permits, so that light calls cannot starve a heavy one.
 */
final class InFlightLimiter {
    private static final int MAX_OPEN_BYTES = 16 << 20;
    /**
     * The assumed result size until a class of command has returned results, so that a few dozen calls fill the window.
     */
    private static final int UNKNOWN_RESULT_BYTES = 256 << 10;

    /** The expected result size of one class of command. */
    static final class Estimate {
        private volatile int guessedBytes = UNKNOWN_RESULT_BYTES;
        private volatile int seenBytes;

        /** The estimate rises at once, and falls slowly. For the loop's thread. */
        void sawResult(int bytes) {
            // Unchanged fields are not written, since every submitting thread has them in its cache.
            int guessed = lowered(guessedBytes);
            if (guessed != guessedBytes) {
                guessedBytes = guessed;
            }
            int seen = Math.max(bytes, lowered(seenBytes));
            if (seen != seenBytes) {
                seenBytes = seen;
            }
        }

        private static int lowered(int bytes) {
            return bytes - bytes / 16;
        }
    }

    private record Reservation(Thread thread, int weight) {}

    private final int permits;
    /** Negative during an overdraft, and while the reservation is not covered. */
    private final AtomicInteger free;

    private final ReentrantLock waitingTurn = new ReentrantLock(true);
    private volatile @Nullable Reservation reservation;

    private final ClassValue<Estimate> estimates = new ClassValue<>() {
        @Override
        protected Estimate computeValue(Class<?> type) {
            return new Estimate();
        }
    };

    InFlightLimiter(int maxOpenCalls) {
        permits = maxOpenCalls;
        free = new AtomicInteger(maxOpenCalls);
    }

    Estimate estimate(Class<?> commandClass) {
        return estimates.get(commandClass);
    }

    int weight(Estimate estimate, int commandBytes) {
        return weight((long) commandBytes + Math.max(estimate.guessedBytes, estimate.seenBytes));
    }

    /** The weight by the observed results alone, without the initial guess. */
    int knownWeight(Estimate estimate, int commandBytes) {
        return weight((long) commandBytes + estimate.seenBytes);
    }

    private int weight(long bytes) {
        return (int) Math.min(permits, 1 + bytes * permits / MAX_OPEN_BYTES);
    }

    /**
     * Takes permits without waiting, for a callback thread, which frees permits and so cannot wait for them. It may
     * exceed the limit by a factor of two.
     */
    boolean overdraw(int weight) {
        Reservation waiting = reservation;
        return take(weight, -permits - (waiting == null ? 0 : waiting.weight()));
    }

    boolean tryEnter(int weight) {
        return take(weight, 0);
    }

    /** Waits for the permits, and returns whether it got them in time. */
    boolean enter(int weight, long timeoutMillis) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        if (!waitingTurn.tryLock(timeoutMillis, TimeUnit.MILLISECONDS)) {
            return false;
        }
        boolean covered = false;
        try {
            free.addAndGet(-weight);
            reservation = new Reservation(Thread.currentThread(), weight);
            covered = awaitCover(deadlineNanos);
            return covered;
        } finally {
            reservation = null;
            if (!covered) {
                free.addAndGet(weight);
            }
            waitingTurn.unlock();
        }
    }

    /**
     * Returns permits. A waiting caller notices that only at the next {@link #wakeWaiter}, which can serve many calls.
     */
    void leave(int weight) {
        free.addAndGet(weight);
    }

    void wakeWaiter() {
        Reservation waiting = reservation;
        if (waiting != null && free.get() >= 0) {
            LockSupport.unpark(waiting.thread());
        }
    }

    private boolean awaitCover(long deadlineNanos) throws InterruptedException {
        while (free.get() < 0) {
            long leftNanos = deadlineNanos - System.nanoTime();
            if (leftNanos <= 0) {
                return false;
            }
            LockSupport.parkNanos(this, leftNanos);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
        return true;
    }

    private boolean take(int weight, int floor) {
        for (int before = free.get(); before - weight >= floor; before = free.get()) {
            if (free.compareAndSet(before, before - weight)) {
                return true;
            }
        }
        return false;
    }
}
