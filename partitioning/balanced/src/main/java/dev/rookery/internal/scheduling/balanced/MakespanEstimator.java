package dev.rookery.internal.scheduling.balanced;

import dev.rookery.scheduling.Footprint;
import java.util.Arrays;

/**
 * Predicts how long the workers need for some tasks, from the tasks' lanes alone. A task's work grows with its keys. A
 * task with one lane is work for that lane's owner. Any worker can run a task with several lanes, and each of the lanes
 * pays for the synchronization. The estimate ignores the help that a backed-up lane gets from other workers, since that
 * help is costly and a good map avoids it.
 */
final class MakespanEstimator {
    /** A key's work, where 1 is what the key costs each lane in synchronization. */
    private static final int WORK_PER_KEY = 4;

    /** For each worker, the work that only this worker can do. */
    private final long[] own;

    private long work;
    private long synchronizationWork;
    private int tasks;

    MakespanEstimator(int workers) {
        own = new long[workers];
    }

    void add(Footprint footprint, int[] lanes) {
        long keys = Math.max(1, footprint.keyCount());
        tasks++;
        work += WORK_PER_KEY * keys;
        if (lanes.length == 1) {
            own[lanes[0]] += WORK_PER_KEY * keys;
            return;
        }
        for (int worker : lanes) {
            own[worker] += keys;
        }
        synchronizationWork += keys * lanes.length;
    }

    void add(MakespanEstimator other) {
        Arrays.setAll(own, worker -> own[worker] + other.own[worker]);
        work += other.work;
        synchronizationWork += other.synchronizationWork;
        tasks += other.tasks;
    }

    int tasks() {
        return tasks;
    }

    /** The predicted time, divided by the time with an even load and no synchronization. At least 1. */
    double slowdown() {
        long busiest = Arrays.stream(own).max().orElseThrow();
        return work == 0 ? 1 : (double) Math.max(busiest * own.length, work + synchronizationWork) / work;
    }
}
