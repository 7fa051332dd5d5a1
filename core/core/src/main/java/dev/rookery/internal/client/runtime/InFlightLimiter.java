package dev.rookery.internal.client.runtime;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Bounds a client's open calls by number and by size. A replica keeps each result until the client has it, so a call's
 * weight is the size of its command plus that of its expected result, estimated from recent results of its class.
 * Thread-safe.
 */
final class InFlightLimiter {
    private static final int MAX_OPEN_BYTES = 16 << 20;
    /**
     * The assumed result size until a class of command has returned results, so that a few dozen calls fill the window.
     */
    private static final int UNKNOWN_RESULT_BYTES = 256 << 10;

    private final int permits;
    private final ReducibleSemaphore free;
    private final ClassValue<Estimate> results = new ClassValue<>() {
        @Override
        protected Estimate computeValue(Class<?> type) {
            return new Estimate();
        }
    };

    InFlightLimiter(int maxOpenCalls) {
        permits = maxOpenCalls;
        free = new ReducibleSemaphore(maxOpenCalls);
    }

    int weight(Class<?> type, int commandBytes) {
        Estimate estimate = results.get(type);
        return weight((long) commandBytes + Math.max(estimate.guessedBytes, estimate.seenBytes));
    }

    /** The weight by the observed results alone, without the initial guess. */
    int knownWeight(Class<?> type, int commandBytes) {
        return weight((long) commandBytes + results.get(type).seenBytes);
    }

    private int weight(long bytes) {
        return (int) Math.min(permits, 1 + bytes * permits / MAX_OPEN_BYTES);
    }

    /**
     * Takes permits without waiting, for a callback thread, which frees permits and so cannot wait for them. It may
     * exceed the limit by a factor of two.
     */
    synchronized boolean overdraw(int weight) {
        boolean allowed = free.availablePermits() - weight >= -permits;
        if (allowed) {
            free.reducePermits(weight);
        }
        return allowed;
    }

    boolean enter(int weight, long timeoutMillis) throws InterruptedException {
        return free.tryAcquire(weight, timeoutMillis, TimeUnit.MILLISECONDS);
    }

    void leave(int weight) {
        free.release(weight);
    }

    /** The estimate rises at once, and falls slowly. For the loop's thread. */
    void sawResult(Class<?> type, int bytes) {
        Estimate estimate = results.get(type);
        estimate.guessedBytes = lowered(estimate.guessedBytes);
        estimate.seenBytes = Math.max(bytes, lowered(estimate.seenBytes));
    }

    private static int lowered(int bytes) {
        return bytes - bytes / 16;
    }

    /** The expected result size of one class of command. Only the loop writes it. */
    private static final class Estimate {
        volatile int guessedBytes = UNKNOWN_RESULT_BYTES;
        volatile int seenBytes;
    }

    private static final class ReducibleSemaphore extends Semaphore {
        ReducibleSemaphore(int permits) {
            super(permits, true);
        }

        @Override
        protected void reducePermits(int reduction) {
            super.reducePermits(reduction);
        }
    }
}
