package dev.rookery.internal.scheduling.balanced;

import java.util.Arrays;
import java.util.List;

/**
 * Predicts how long the workers need for some tasks, from the tasks' lanes alone. A task's work grows with its keys. A
 * task with one lane is work for that lane's owner. Any worker can run a task with several lanes, and each of the lanes
 * pays for the synchronization. An uneven load costs little, since idle workers help a lane that is backed up.
 */
final class MakespanEstimator {
    /** A key's work, where 1 is what the key costs each lane in synchronization. */
    private static final int WORK_PER_KEY = 4;
    /** The share of the delay from an uneven load that is left when idle workers help. */
    private static final double UNEVEN_SHARE = 0.25;

    private final KeyMap[] maps;
    /** For each worker, the work in its lane. */
    private final long[] own;
    /** For each lane, the number of the last task that went there. */
    private final int[] lastTask;

    private final int[] lanes;

    private long work;
    private long synchronizationWork;
    private int tasks;

    /** Takes one map, or two for the time of a switch. */
    MakespanEstimator(List<TaskSample> samples, KeyMap... maps) {
        this.maps = maps;
        this.own = new long[maps[0].workers()];
        this.lastTask = new int[own.length];
        this.lanes = new int[own.length];
        samples.forEach(sample -> sample.forEachTask(this::add));
    }

    int tasks() {
        return tasks;
    }

    /** The predicted time, divided by the time with an even load and no synchronization. At least 1. */
    double slowdown() {
        long total = work + synchronizationWork;
        long unhelped = Arrays.stream(own).max().orElseThrow() * own.length;
        return work == 0 ? 1 : (total + UNEVEN_SHARE * Math.max(0, unhelped - total)) / work;
    }

    private void add(int[] hashCodes) {
        long keys = hashCodes.length;
        int laneCount = 0;
        tasks++;
        for (KeyMap map : maps) {
            for (int hashCode : hashCodes) {
                int lane = map.ownerOfHash(hashCode);
                if (lastTask[lane] != tasks) {
                    lastTask[lane] = tasks;
                    lanes[laneCount++] = lane;
                }
            }
        }
        work += WORK_PER_KEY * keys;
        if (laneCount == 1) {
            own[lanes[0]] += WORK_PER_KEY * keys;
            return;
        }
        for (int i = 0; i < laneCount; i++) {
            own[lanes[i]] += keys;
        }
        synchronizationWork += keys * laneCount;
    }
}
