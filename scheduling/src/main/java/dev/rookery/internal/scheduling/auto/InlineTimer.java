package dev.rookery.internal.scheduling.auto;

import dev.rookery.internal.scheduling.BackgroundTask;
import dev.rookery.internal.scheduling.SystemProbe;

/**
 * Times the tasks that run in line, and tells the {@link InlinePolicy}. For the submitter.
 *
 * <p>Reading the clock would be much of a tiny task's cost, so a stream of them is timed in laps. An alarm, which is the
 * chore, ends a lap after a millisecond, so that a slow task is still the last of its lap.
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
            // The submitter may have paused, which is no task's fault.
            streaming = false;
            runs = 0;
            lapStart = probe.nanos();
        }
    }

    void stop(InlinePolicy.TaskKindStats standing) {
        if (++runs < policy.limits.lapRuns() && streaming && alarmSet) {
            return;
        }
        long now = probe.nanos();
        policy.ran(standing, runs, now - lapStart, now);
        streaming = now - lastEnd < runs * policy.limits.handOffNanos();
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
