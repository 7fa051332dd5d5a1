package dev.rookery.internal.scheduling.auto;

import dev.rookery.internal.scheduling.BackgroundTask;

/**
 * Times the tasks that run inline, and reports to the {@link InlinePolicy}. Only the submitter starts and stops it.
 *
 * <p>Reading the clock would be a large part of a short task's cost. So while tasks follow each other closely they form
 * <i>sampling intervals</i>, and only the last task of each is timed. The background thread ends an interval after a
 * few milliseconds, so that a task which takes that long is always noticed.
 */
final class InlineTimer extends BackgroundTask {

    private static final long ALARM_NANOS = 4_000_000;

    private final SystemProbe probe;
    private final InlinePolicy policy;
    private volatile boolean alarmSet;

    private boolean streaming;
    private boolean timed;
    private int runs;
    private long intervalStart;
    private long taskStart;

    InlineTimer(SystemProbe probe, InlinePolicy policy) {
        super("alarm");
        this.probe = probe;
        this.policy = policy;
        this.intervalStart = probe.nanos();
    }

    void start() {
        timed = ++runs >= policy.limits.intervalRuns() || !streaming || !alarmSet;
        if (timed) {
            taskStart = probe.nanos();
        }
    }

    /** Whether {@link #endInterval} must follow the task that has just run. */
    boolean isIntervalOver() {
        return timed || !alarmSet;
    }

    /** {@code alone} says that no task is pending, so that no worker reports to the policy. */
    void endInterval(TaskKinds.Kind kind, boolean alone) {
        long now = probe.nanos();
        long intervalNanos = now - intervalStart;
        // If the alarm went off during a task that was not timed, that task may have taken the whole interval.
        long taskNanos = timed ? now - taskStart : intervalNanos;
        kind.ran(taskNanos, true);
        // The interval includes what the submitter did between the tasks.
        long workNanos = policy.workOf(Math.min(intervalNanos, runs * taskNanos));
        if (alone) {
            policy.ran(runs, workNanos, true, now);
        } else {
            synchronized (policy) {
                policy.ran(runs, workNanos, policy.favoursInLine(), now);
            }
        }
        streaming = intervalNanos < runs * policy.limits.streamNanos();
        runs = 0;
        intervalStart = now;
        if (streaming && !alarmSet) {
            alarmSet = true;
            wake();
        }
    }

    @Override
    protected long pauseNanos() {
        return ALARM_NANOS;
    }

    @Override
    protected boolean hasWork() {
        return alarmSet;
    }

    @Override
    protected boolean step() {
        alarmSet = false;
        return false;
    }
}
