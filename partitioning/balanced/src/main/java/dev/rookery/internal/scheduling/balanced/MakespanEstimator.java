package dev.rookery.internal.scheduling.balanced;

import dev.rookery.scheduling.Footprint;
import java.util.Arrays;

/**
 * Predicts how long some tasks keep the workers, from their parties alone. A task's work grows with its keys. If it has one
 * owner, that one does it. Otherwise any worker can, and each of the party pays for the meeting. It does not count
 * on the help that a backed-up lane gets, which is the costly way that a good map avoids.
 */
final class MakespanEstimator {
    /** A key's work, in units of what it costs a member of a meeting. */
    private static final int WORK_PER_KEY = 4;

    /** What only that worker can do. */
    private final long[] own;

    private long work;
    private long meetings;
    private int tasks;

    MakespanEstimator(int workers) {
        own = new long[workers];
    }

    void add(Footprint footprint, int[] party) {
        long keys = Math.max(1, footprint.keyCount());
        tasks++;
        work += WORK_PER_KEY * keys;
        if (party.length == 1) {
            own[party[0]] += WORK_PER_KEY * keys;
            return;
        }
        for (int worker : party) {
            own[worker] += keys;
        }
        meetings += keys * party.length;
    }

    void add(MakespanEstimator other) {
        Arrays.setAll(own, worker -> own[worker] + other.own[worker]);
        work += other.work;
        meetings += other.meetings;
        tasks += other.tasks;
    }

    int tasks() {
        return tasks;
    }

    /** The predicted time, over that with even shares and no meetings. At least 1. */
    double slowdown() {
        long busiest = Arrays.stream(own).max().orElseThrow();
        return work == 0 ? 1 : (double) Math.max(busiest * own.length, work + meetings) / work;
    }
}
