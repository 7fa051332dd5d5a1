package dev.rookery.benchmarks.schedulers;

import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Schedulers;
import java.util.Locale;

/** The schedulers under comparison. */
enum SchedulerSubject {
    AUTO,
    SEQUENTIAL,
    EARLY,
    LATE_PAPER,
    LATE,
    HYBRID,
    BALANCED;

    /** The size of the graph in the paper's experiments. */
    static final int PAPER_ENTRIES = 150;

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /**
     * {@code late-paper} ignores the capacity, because comparing each command with more than the paper's entries is
     * only slower.
     */
    Scheduler start(int workers, int shards, int capacity) {
        Schedulers.Builder builder = Schedulers.builder().shards(shards).threadName(label());
        if (workers != SchedulerCase.DEFAULT) {
            builder.workers(workers);
        }
        if (this == LATE_PAPER) {
            return builder.capacity(PAPER_ENTRIES)
                    .startPairwise((one, other) -> ((SyntheticCommand) one).conflictsWith((SyntheticCommand) other));
        }
        if (capacity != SchedulerCase.DEFAULT) {
            builder.capacity(capacity);
        }
        return builder.start(SchedulerKind.valueOf(name()));
    }
}
