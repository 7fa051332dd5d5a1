package dev.rookery.internal.scheduling.auto;

import dev.rookery.scheduling.Task;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Knows which kinds of task are <i>known to be short</i>: those whose latest runs were all short, but for a rare pause. Only such a task may
 * run inline or share a batch. Only the submitter looks up kinds.
 */
final class TaskKinds {
    static final int MAX_KINDS = 1024;
    private static final int MAX_TRIAL_RUNS = 1 << 16;

    /** A run that is this many times too slow is never put down to a pause of the thread or the JVM. */
    private static final int MAX_PAUSE_FACTOR = 200;

    /** What is known of one kind of task. Any thread may call. */
    final class Kind {
        private final AtomicInteger runsOnTrial = new AtomicInteger(Math.max(1, limits.trialRuns()));

        /**
         * How many more short runs must be recorded before a slow one is put down to a pause. On a busy machine the
         * submitter is preempted every few milliseconds, and a trial for each time would send most tasks to workers.
         */
        private final AtomicInteger runsToExcuse = new AtomicInteger(limits.trialRuns());

        boolean isKnownToBeShort() {
            return runsOnTrial.get() == 0;
        }

        /** Records a time that was spent on a run of this kind, perhaps together with other runs. */
        @SuppressWarnings("ReferenceEquality")
        void ran(long nanos, boolean done) {
            if (nanos > limits.slowNanos()) {
                boolean isRare = runsToExcuse.getAndSet(limits.trialRuns()) == 0;
                if (!isRare || nanos > MAX_PAUSE_FACTOR * limits.slowNanos()) {
                    // The longer a kind of task could block the submitter, the longer its next trial.
                    long trial = Math.min(limits.trialRuns() + nanos / limits.slowNanos(), MAX_TRIAL_RUNS);
                    runsOnTrial.accumulateAndGet((int) trial, Math::max);
                }
            } else if (done && this != unknown) {
                AtomicInteger due = isKnownToBeShort() ? runsToExcuse : runsOnTrial;
                if (due.get() > 0) {
                    due.updateAndGet(runs -> Math.max(0, runs - 1));
                }
            }
        }
    }

    private final InlinePolicy.Limits limits;
    private final Map<Object, Kind> known = new HashMap<>();
    /** For the tasks that have no kind. They are never known to be short. */
    private final Kind unknown;

    private @Nullable Object lastName;
    private Kind lastKind;

    TaskKinds(InlinePolicy.Limits limits) {
        this.limits = limits;
        this.unknown = new Kind();
        this.lastKind = unknown;
    }

    Kind of(Task task) {
        Object name = task.kind();
        if (name == null) {
            return unknown;
        }
        if (!name.equals(lastName)) {
            Kind kind = known.get(name);
            if (kind == null) {
                if (known.size() == MAX_KINDS) {
                    known.clear();
                }
                kind = new Kind();
                known.put(name, kind);
            }
            lastName = name;
            lastKind = kind;
        }
        return lastKind;
    }
}
