package dev.rookery.benchmarks.schedulers;

import java.util.concurrent.locks.LockSupport;

/**
 * A command's cost, as a fixed amount of arithmetic. Watching the clock instead would let a command make progress while
 * its thread has no processor, and flatter the schedulers with more threads.
 */
public record Work(double roundsPerMicro) {
    private static final int TRIAL_ROUNDS = 200_000;
    private static final int TRIALS = 200;

    /** Goes by the fastest trial, which is compiled and undisturbed. */
    public static Work calibrate() {
        long bestNanos = Long.MAX_VALUE;
        for (int trial = 0; trial < TRIALS; trial++) {
            long start = System.nanoTime();
            compute(TRIAL_ROUNDS);
            bestNanos = Math.min(bestNanos, System.nanoTime() - start);
        }
        return new Work(1000.0 * TRIAL_ROUNDS / bestNanos);
    }

    public long roundsFor(double micros) {
        return Math.round(micros * roundsPerMicro);
    }

    /** Sleeps for the full time, even if a leftover unpark wakes the thread early. */
    static void sleep(long nanos) {
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    public static void compute(long rounds) {
        long bits = rounds | 1;
        for (long round = 0; round < rounds; round++) {
            bits ^= bits << 13;
            bits ^= bits >>> 7;
            bits ^= bits << 17;
        }
        // The compiler cannot know this, so it has to keep the loop.
        if (bits == 0) {
            throw new AssertionError("xorshift never reaches zero");
        }
    }
}
