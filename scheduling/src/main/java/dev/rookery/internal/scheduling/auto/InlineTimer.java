package dev.rookery.internal.scheduling.auto;

import dev.rookery.internal.scheduling.BackgroundTask;

/**
 * Times the tasks that run in line, and reports to the {@link InlinePolicy}. Only the submitter starts and stops it.
 *
 * <p>Reading the clock would be a large part of a short task's cost. So while tasks follow each other closely they form
 * <i>laps</i>, and only the last task of a lap is timed. The background thread ends a lap after a few milliseconds, so
 * that a task which takes that long is always noticed.
 */
final class InlineTimer extends BackgroundTask {

    private static final long ALARM_NANOS = 4_000_000;

    private final SystemProbe probe;
    private final InlinePolicy policy;
    private volatile boolean alarmSet;

    private boolean streaming;
    private boolean timed;
    private int runs;
    private long lapStart;
    private long taskStart;

    InlineTimer(SystemProbe probe, InlinePolicy policy) {
        super("alarm");
        this.probe = probe;
        this.policy = policy;
        this.lapStart = probe.nanos();
    }

    void start() {
        timed = ++runs >= policy.limits.lapRuns() || !streaming || !alarmSet;
        if (timed) {
            taskStart = probe.nanos();
        }
    }

    /** Whether {@link #endLap} must follow the task that has just run. */
    boolean isLapOver() {
        return timed || !alarmSet;
    }

    /** {@code alone} says that no task is pending, so that no worker reports to the policy. */
    void endLap(TaskKinds.Kind kind, boolean alone) {
        long now = probe.nanos();
        long lapNanos = now - lapStart;
        // If the alarm went off during a task that was not timed, that task may have taken the whole lap.
        long taskNanos = timed ? now - taskStart : lapNanos;
        kind.ran(taskNanos, true);
        // The lap includes what the submitter did between the tasks.
        long workNanos = policy.workOf(Math.min(lapNanos, runs * taskNanos));
        if (alone) {
            policy.ran(runs, workNanos, true, now);
        } else {
            synchronized (policy) {
                policy.ran(runs, workNanos, policy.favoursInLine(), now);
            }
        }
        streaming = lapNanos < runs * policy.limits.streamNanos();
        runs = 0;
        lapStart = now;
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
