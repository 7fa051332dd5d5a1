package dev.rookery.internal.server;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Limits background work to a fifth of one core while the replica has commands to run. For one thread at a time. */
final class BackgroundThrottle implements Runnable {
    private static final int STEPS_PER_CLOCK_READ = 64;
    private static final long WORK_NANOS = 1_000_000;
    private static final long REST_NANOS = 4 * WORK_NANOS;
    /** A replica counts as busy for this long after it has been delivered an entry. */
    private static final long BUSY_NANOS = 50_000_000;

    private final LongSupplier lastEntryNanos;
    private int steps;
    private long startNanos = System.nanoTime();

    BackgroundThrottle(LongSupplier lastEntryNanos) {
        this.lastEntryNanos = lastEntryNanos;
    }

    @Override
    public void run() {
        if (++steps % STEPS_PER_CLOCK_READ != 0) {
            return;
        }
        long nowNanos = System.nanoTime();
        if (nowNanos - startNanos >= WORK_NANOS) {
            if (nowNanos - lastEntryNanos.getAsLong() < BUSY_NANOS) {
                LockSupport.parkNanos(REST_NANOS);
            }
            startNanos = System.nanoTime();
        }
    }
}
