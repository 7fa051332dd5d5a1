package dev.rookery.benchmarks.schedulers;

import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Schedulers;
import java.util.Locale;

/** The schedulers under comparison, each with one worker for each processor. */
enum Subject {
    SEQUENTIAL,
    EARLY,
    LATE_PAPER,
    LATE,
    HYBRID;

    /** The size of the graph in the paper's experiments. */
    static final int PAPER_ENTRIES = 150;

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The capacity is for the others: comparing each command with more than the paper's entries is only slower. */
    Scheduler start(int shards, int capacity) {
        Schedulers.Builder builder =
                Schedulers.builder().shards(shards).capacity(capacity).threadName(label());
        return switch (this) {
            case SEQUENTIAL -> builder.start(SchedulerKind.SEQUENTIAL);
            case EARLY -> builder.start(SchedulerKind.EARLY);
            case LATE -> builder.start(SchedulerKind.LATE);
            case HYBRID -> builder.start(SchedulerKind.HYBRID);
            case LATE_PAPER ->
                builder.capacity(PAPER_ENTRIES)
                        .startPairwise(
                                (one, other) -> ((SyntheticCommand) one).conflictsWith((SyntheticCommand) other));
        };
    }
}
