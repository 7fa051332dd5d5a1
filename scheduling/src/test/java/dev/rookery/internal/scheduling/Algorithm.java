package dev.rookery.internal.scheduling;

import dev.rookery.scheduling.SchedulerKind;

/** Every core, as a parameter for tests. */
enum Algorithm {
    AUTO,
    SEQUENTIAL,
    EARLY,
    PAIRWISE,
    LATE,
    HYBRID;

    Core core(int workers, int shards, int capacity) {
        if (this == AUTO) {
            return new AutoScheduling(workers, capacity, new ScriptedSenses(), ScriptedSenses.LIMITS);
        }
        return this == PAIRWISE
                ? new LateScheduling(
                        workers, capacity, (one, other) -> one.footprint().conflictsWith(other.footprint()))
                : Core.of(SchedulerKind.valueOf(name()), workers, shards, capacity, 1);
    }

    boolean keepsAGraph() {
        return this != SEQUENTIAL && this != EARLY;
    }
}
