package dev.rookery.internal.scheduling.auto;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Times one worker's tasks, and sizes its batches. Reading the clock would be a large part of a very short task's cost,
 * so such tasks are timed together, in a <i>sampling interval</i>. A slow interval counts against the kinds of all its
 * tasks.
 */
final class BatchTimer {
    static final int MAX_BATCH_TASKS = 128;
    /** A worker looks at the queues again after this many batches' worth of tasks or time. */
    private static final int BATCHES_PER_TURN = 4;

    private static final int INTERVALS_PER_BATCH = 8;

    private final SystemProbe probe;
    private final InlinePolicy policy;
    private final TaskKinds.@Nullable Kind[] intervalKinds = new TaskKinds.Kind[MAX_BATCH_TASKS / INTERVALS_PER_BATCH];

    private int batchTasks = 1;
    private int intervalRuns;
    private long intervalStart;

    private long turnStart;
    private int turnRuns;
    private long turnWorkNanos;
    private boolean maybeSlowTurn;

    private int unreportedRuns;
    private long unreportedNanos;

    BatchTimer(SystemProbe probe, InlinePolicy policy) {
        this.probe = probe;
        this.policy = policy;
    }

    int batchTasks() {
        return batchTasks;
    }

    void startTurn() {
        turnStart = probe.nanos();
        intervalStart = turnStart;
        turnRuns = 0;
        turnWorkNanos = 0;
        maybeSlowTurn = false;
    }

    @SuppressWarnings("ReferenceEquality")
    void ran(TaskKinds.Kind kind, boolean done) {
        // Skip a redundant store, which would run the garbage collector's write barrier.
        if (intervalKinds[intervalRuns] != kind) {
            intervalKinds[intervalRuns] = kind;
        }
        intervalRuns++;
        turnRuns++;
        boolean maybeSlow = !kind.isKnownToBeShort();
        if (maybeSlow || intervalRuns * INTERVALS_PER_BATCH >= batchTasks) {
            maybeSlowTurn |= maybeSlow;
            endInterval(done);
        }
    }

    /** Whether the tasks have turned out slow, so that other workers should take the rest of the batch. */
    boolean isOverdue() {
        return maybeSlowTurn || intervalStart - turnStart > BATCHES_PER_TURN * policy.limits.batchNanos();
    }

    boolean isTurnOver() {
        return isOverdue() || turnRuns >= BATCHES_PER_TURN * batchTasks;
    }

    void endTurn() {
        if (intervalRuns > 0) {
            endInterval(false);
        }
        long fitting = maybeSlowTurn ? 1 : policy.limits.batchNanos() * turnRuns / Math.max(1, turnWorkNanos);
        batchTasks = (int) Math.max(1, Math.min(fitting, Math.min(2 * batchTasks, MAX_BATCH_TASKS)));
        unreportedRuns += turnRuns;
        unreportedNanos += turnWorkNanos;
    }

    /**
     * Tells the policy of the runs so far. While there is more to do, it waits for several batches' worth, so that
     * workers seldom contend for the lock. The caller must hold a pending task.
     */
    void report(boolean moreToDo) {
        if (moreToDo && unreportedNanos < policy.limits.slowNanos() && unreportedRuns < 64 * MAX_BATCH_TASKS) {
            return;
        }
        synchronized (policy) {
            policy.ran(unreportedRuns, unreportedNanos, false, intervalStart);
        }
        unreportedRuns = 0;
        unreportedNanos = 0;
    }

    private void endInterval(boolean lastDone) {
        long now = probe.nanos();
        long nanos = now - intervalStart;
        for (int i = nanos > policy.limits.slowNanos() ? 0 : intervalRuns - 1; i < intervalRuns; i++) {
            requireNonNull(intervalKinds[i]).ran(nanos, lastDone);
        }
        turnWorkNanos += policy.workOf(nanos);
        intervalStart = now;
        intervalRuns = 0;
    }
}
