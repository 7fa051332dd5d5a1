package dev.rookery.internal.host;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Bounds a client's open calls by number and by size. A replica keeps each result until the client has it, so a call
 * weighs its command and the result to be expected from the latest ones of its class. Thread-safe.
 */
final class Window {
    private static final int MAX_OPEN_BYTES = 16 << 20;
    /** Until a class of command has shown its results, a few dozen of it fill the window. */
    private static final int UNKNOWN_RESULT_BYTES = 256 << 10;

    private final int permits;
    private final Room free;
    private final ClassValue<AtomicInteger> resultBytes = new ClassValue<>() {
        @Override
        protected AtomicInteger computeValue(Class<?> type) {
            return new AtomicInteger(UNKNOWN_RESULT_BYTES);
        }
    };

    Window(int maxOpenCalls) {
        permits = maxOpenCalls;
        free = new Room(maxOpenCalls);
    }

    int weight(Class<?> type, int commandBytes) {
        return weight((long) commandBytes + resultBytes.get(type).get());
    }

    /** With no guess for a class that has shown no result. */
    int knownWeight(Class<?> type, int commandBytes) {
        return resultBytes.get(type).get() == UNKNOWN_RESULT_BYTES ? weight(commandBytes) : weight(type, commandBytes);
    }

    private int weight(long bytes) {
        return (int) Math.min(permits, 1 + bytes * permits / MAX_OPEN_BYTES);
    }

    /** For the thread that frees room, and so cannot wait for it. It may take as much again as there is. */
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
        AtomicInteger estimate = resultBytes.get(type);
        int before = estimate.get();
        int after = Math.max(bytes, before - before / 16);
        if (after != before) {
            estimate.set(after);
        }
    }

    private static final class Room extends Semaphore {
        Room(int permits) {
            super(permits, true);
        }

        @Override
        protected void reducePermits(int reduction) {
            super.reducePermits(reduction);
        }
    }
}
