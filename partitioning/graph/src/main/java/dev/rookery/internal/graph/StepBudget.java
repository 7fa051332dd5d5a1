package dev.rookery.internal.graph;

import java.util.concurrent.CancellationException;

/**
 * The random generator and the step counter of one call. Budgets are in steps, not time, so results are deterministic.
 */
final class StepBudget {
    /** The steps that visiting a vertex costs besides its arcs. One step is about the cost of reading one arc. */
    static final int VISIT = 8;

    private static final int STEPS_BETWEEN_CHECKS = 1 << 16;

    private long state;
    private long steps;
    private long nextCheck;

    StepBudget(long seed) {
        state = seed;
    }

    long steps() {
        return steps;
    }

    /** Counts steps, and throws {@link CancellationException} if the thread was interrupted. */
    void spend(long more) {
        steps += more;
        if (steps >= nextCheck) {
            nextCheck = steps + STEPS_BETWEEN_CHECKS;
            if (Thread.interrupted()) {
                throw new CancellationException();
            }
        }
    }

    /**
     * A linear congruential generator. Of the JDK's generators, only the slow {@code Random} specifies its sequence.
     */
    int randomBelow(int bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) (((state >>> 32) * bound) >>> 32);
    }

    void shuffle(int[] values, int from, int to) {
        for (int i = to - 1; i > from; i--) {
            int j = from + randomBelow(i - from + 1);
            int value = values[i];
            values[i] = values[j];
            values[j] = value;
        }
    }
}
