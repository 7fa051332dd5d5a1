package dev.rookery.internal.scheduling;

import dev.rookery.scheduling.SchedulerKind;

/** Every core, as a parameter for tests. */
enum Algorithm {
    SEQUENTIAL,
    EARLY,
    PAIRWISE,
    LATE,
    HYBRID;

    Core core(int workers, int shards, int capacity) {
        return this == PAIRWISE
                ? new LateScheduling(
                        workers, capacity, (one, other) -> one.footprint().conflictsWith(other.footprint()))
                : Core.of(SchedulerKind.valueOf(name()), workers, shards, capacity, 1);
    }

    boolean keepsAGraph() {
        return this != SEQUENTIAL && this != EARLY;
    }
}
