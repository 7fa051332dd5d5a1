package dev.rookery.internal.scheduling.auto;

import dev.rookery.scheduling.Task;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Knows which kinds of task are <i>known to be short</i>: those whose latest runs were all short. Only such a task may
 * run inline or share a batch. Only the submitter looks up kinds.
 */
final class TaskKinds {
    static final int MAX_KINDS = 1024;
    private static final int MAX_TRIAL_RUNS = 1 << 16;

    /** What is known of one kind of task. Any thread may call. */
    final class Kind {
        private final AtomicInteger runsOnTrial = new AtomicInteger(Math.max(1, limits.trialRuns()));

        boolean isKnownToBeShort() {
            return runsOnTrial.get() == 0;
        }

        /** Records a time that was spent on a run of this kind, perhaps together with other runs. */
        @SuppressWarnings("ReferenceEquality")
        void ran(long nanos, boolean done) {
            if (nanos > limits.slowNanos()) {
                // The longer a kind of task could block the submitter, the longer its next trial.
                long trial = Math.min(limits.trialRuns() + nanos / limits.slowNanos(), MAX_TRIAL_RUNS);
                runsOnTrial.accumulateAndGet((int) trial, Math::max);
            } else if (done && !isKnownToBeShort() && this != unknown) {
                runsOnTrial.updateAndGet(runs -> Math.max(0, runs - 1));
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
