package dev.rookery.internal.scheduling.auto;

import dev.rookery.internal.scheduling.BackgroundTask;

/**
 * Times the tasks that run in line, and reports to the {@link InlinePolicy}. Only the submitter starts and stops it.
 *
 * <p>Reading the clock would be a large part of a very short task's cost, so consecutive short tasks are timed
 * together, in a <i>lap</i>. The background thread ends a lap after a millisecond, so that a slow task is always the
 * last of its lap.
 */
final class InlineTimer extends BackgroundTask {

    private static final long ALARM_NANOS = 1_000_000;

    private final SystemProbe probe;
    private final InlinePolicy policy;
    private volatile boolean alarmSet;

    private boolean streaming;
    private int runs;
    private long lapStart;
    private long lastEnd;

    InlineTimer(SystemProbe probe, InlinePolicy policy) {
        super("alarm");
        this.probe = probe;
        this.policy = policy;
    }

    void start() {
        if (!streaming || !alarmSet) {
            // The submitter may have been idle, and that time must not count against a task.
            streaming = false;
            runs = 0;
            lapStart = probe.nanos();
        }
    }

    /** {@code alone} says that no task is pending, so that no worker reports to the policy. */
    void stop(TaskKinds.Kind kind, boolean alone) {
        if (++runs < policy.limits.lapRuns() && streaming && alarmSet) {
            return;
        }
        long now = probe.nanos();
        kind.ran(now - lapStart, true);
        long workNanos = policy.workOf(now - lapStart);
        if (alone) {
            policy.ran(runs, workNanos, true, now);
        } else {
            synchronized (policy) {
                policy.ran(runs, workNanos, policy.favoursInLine(), now);
            }
        }
        streaming = now - lastEnd < runs * policy.limits.streamNanos();
        runs = 0;
        lapStart = now;
        lastEnd = now;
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
