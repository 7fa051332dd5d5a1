package dev.rookery.internal.scheduling;

import dev.rookery.internal.scheduling.auto.AutoScheduling;
import dev.rookery.internal.scheduling.auto.ScriptedSystemProbe;
import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.internal.scheduling.late.PairwiseLateScheduling;
import dev.rookery.scheduling.SchedulerKind;

/** Every scheduling algorithm, as a parameter for tests. */
enum AlgorithmUnderTest {
    AUTO,
    SEQUENTIAL,
    EARLY,
    PAIRWISE,
    LATE,
    HYBRID;

    SchedulingAlgorithm create(int workers, int shards, int capacity) {
        if (this == AUTO) {
            return new AutoScheduling(workers, capacity, new ScriptedSystemProbe(), ScriptedSystemProbe.LIMITS);
        }
        return this == PAIRWISE
                ? new PairwiseLateScheduling(
                        workers, capacity, (one, other) -> one.footprint().conflictsWith(other.footprint()))
                : SchedulerFactory.algorithm(SchedulerKind.valueOf(name()), workers, shards, capacity, 1);
    }

    boolean keepsAGraph() {
        return this != SEQUENTIAL && this != EARLY;
    }
}
