package dev.rookery.benchmarks.rebalance;

import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;

/**
 * One case of the suite.
 *
 * @param traces makes a trace from its counts of records and commands
 * @param pause how long each command holds its worker without using a core
 */
record RebalanceCase(
        String name, BiFunction<Integer, Integer, Trace> traces, int commands, int workers, Duration pause) {
    /** A twentieth of the paper's. */
    static final int RECORDS = 50_000;

    private static final int PAPER_WORKERS = 8;
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    static final List<RebalanceCase> ALL = List.of(
            new RebalanceCase("ycsb-a", Trace::ycsbA, 500_000, PAPER_WORKERS, Duration.ZERO),
            new RebalanceCase("ycsb-d", Trace::ycsbD, 500_000, PAPER_WORKERS, Duration.ZERO),
            new RebalanceCase("ycsb-e", Trace::ycsbE, 250_000, PAPER_WORKERS, Duration.ZERO),
            new RebalanceCase("groups", Trace::groups, 400_000, PAPER_WORKERS, Duration.ZERO),
            new RebalanceCase("ycsb-a-worker-per-core", Trace::ycsbA, 500_000, CORES, Duration.ZERO),
            new RebalanceCase("ycsb-d-worker-per-core", Trace::ycsbD, 500_000, CORES, Duration.ZERO),
            new RebalanceCase("ycsb-e-worker-per-core", Trace::ycsbE, 250_000, CORES, Duration.ZERO),
            new RebalanceCase("groups-worker-per-core", Trace::groups, 400_000, CORES, Duration.ZERO),
            new RebalanceCase(
                    "hot-spot-waiting", Trace::movingHotSpot, 90_000, PAPER_WORKERS, Duration.ofNanos(100_000)));

    static RebalanceCase named(String name) {
        return ALL.stream().filter(one -> one.name.equals(name)).findFirst().orElseThrow();
    }
}
