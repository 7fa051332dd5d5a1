package dev.rookery.benchmarks.schedulers;

import static dev.rookery.benchmarks.schedulers.SyntheticWorkload.keys;
import static dev.rookery.benchmarks.schedulers.SyntheticWorkload.list;

import java.util.List;

/**
 * One comparison of the schedulers.
 *
 * @param phases what a turn goes through. With one phase, it has as many commands as fill the turn.
 * @param workers the numbers of workers that each fixed scheduler is tried with. {@code auto} has only the first.
 * @param capacity the most pending commands, for every subject but {@code late-paper}
 */
record SchedulerCase(String name, List<Phase> phases, List<Integer> workers, int capacity) {
    record Phase(SyntheticWorkload workload, int commands) {}

    /** Each scheduler's own default. */
    static final int DEFAULT = 0;

    private static final Phase TINY = new Phase(keys(0.1, 10), 800_000);
    private static final Phase COSTLY = new Phase(keys(20, 10), 8_000);
    private static final Phase SKEWED = new Phase(keys(20, 10).over(2, 5, 90), 8_000);
    private static final Phase CONFLICTING = new Phase(list(1, 50), 80_000);
    private static final Phase BLOCKING = new Phase(keys(1000, 0).blocking(), 500);

    static final List<SchedulerCase> ALL = List.of(
            steady("empty-reads", keys(0, 0)),
            steady("empty-writes", keys(0, 100)),
            new SchedulerCase(
                    "empty-capacity-150",
                    List.of(new Phase(keys(0, 10), 1)),
                    List.of(DEFAULT),
                    SchedulerSubject.PAPER_ENTRIES),
            steady("100ns", keys(0.1, 10)),
            steady("300ns", keys(0.3, 10)),
            steady("1us", keys(1, 10)),
            steady("1us-writes", keys(1, 100)),
            steady("5us", keys(5, 10)),
            steady("20us-independent", keys(20, 0)),
            steady("100us-independent", keys(100, 0)),
            steady("1ms-independent", keys(1000, 0)),
            steady("list-1us-writes-10", list(1, 10)),
            steady("list-1us-writes-100", list(1, 100)),
            steady("list-writes-0", list(5, 0)),
            steady("list-writes-10", list(5, 10)),
            steady("list-writes-50", list(5, 50)),
            steady("list-writes-100", list(5, 100)),
            steady("list-100us-writes-25", list(100, 25)),
            steady("lists-cross-0", list(5, 10).over(4, 0, 0)),
            steady("lists-cross-1", list(5, 10).over(4, 1, 0)),
            steady("lists-cross-5", list(5, 10).over(4, 5, 0)),
            steady("lists-1us-writes-100", list(1, 100).over(2, 0, 0)),
            steady("lists-skew-50", list(5, 10).over(4, 5, 50)),
            steady("keys-skew-90", keys(5, 10).over(4, 5, 90)),
            blocking("blocking-1ms-8-workers", 1000, 8),
            blocking("blocking-1ms", 1000, 32),
            blocking("blocking-100us", 100, 32),
            new SchedulerCase("shift-cost", List.of(TINY, COSTLY, CONFLICTING), List.of(DEFAULT), DEFAULT),
            new SchedulerCase("shift-skew", List.of(TINY, SKEWED, CONFLICTING), List.of(DEFAULT), DEFAULT),
            new SchedulerCase(
                    "shift-blocking", List.of(TINY, COSTLY, BLOCKING, CONFLICTING), List.of(DEFAULT, 32), DEFAULT));

    static SchedulerCase named(String name) {
        return ALL.stream()
                .filter(one -> one.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no case " + name));
    }

    /** The workload of the first phase. */
    SyntheticWorkload workload() {
        return phases.get(0).workload();
    }

    private static SchedulerCase steady(String name, SyntheticWorkload workload) {
        return new SchedulerCase(name, List.of(new Phase(workload, 1)), List.of(DEFAULT), DEFAULT);
    }

    private static SchedulerCase blocking(String name, int micros, int workers) {
        return new SchedulerCase(name, List.of(new Phase(keys(micros, 0).blocking(), 1)), List.of(workers), DEFAULT);
    }
}
