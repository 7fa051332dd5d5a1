package dev.rookery.benchmarks.placement;

import dev.rookery.ClusterStatus;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioning;
import dev.rookery.StateMachine;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Plot;
import dev.rookery.benchmarks.cluster.WorkloadDriver;
import dev.rookery.benchmarks.load.WorkloadLoad;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One cluster in this JVM with its workload, and what it did in each second of its load. */
final class PlacementSubject implements AutoCloseable {
    static final String HASH = "hash";
    static final String OFFLINE = "offline";
    static final String DYNAMIC = "dynamic";

    /** A move is compared with so many seconds before it. */
    private static final int SECONDS_BEFORE = 3;

    /** @param moving whether the placement changed */
    private record Second(double rate, double share, boolean moving) {}

    private final LocalCluster cluster;
    private final WorkloadDriver driver;
    private final List<Second> seconds = new ArrayList<>();

    PlacementSubject(
            PlacementSizes sizes,
            Supplier<StateMachine> service,
            PlacementKind placement,
            Execution execution,
            Workload workload) {

        // The replicas outnumber the cores, so more workers would only take turns.
        this.cluster = LocalCluster.of(service)
                .partitions(PlacementSizes.PARTITIONS)
                .replicas(sizes.replicas())
                .configure(settings -> settings.workers(1)
                        .placement(placement)
                        .execution(execution)
                        .repartitioning(Repartitioning.defaults()
                                .withPlanEvery(Duration.ofSeconds(10))
                                .withHalfLife(Duration.ofSeconds(20))))
                .start();
        this.driver = new WorkloadDriver(cluster.config(), service.get().oracle(), workload);
        try {
            driver.setUpAtOnce();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Runs the load, and adds those seconds to the record. */
    void record(int count) throws InterruptedException {
        seconds.addAll(run(count, () -> {}));
    }

    /** Runs the load without recording it, and returns its commands/s. */
    double rate(int count) throws InterruptedException {
        return run(count, () -> {}).stream().mapToDouble(Second::rate).average().orElseThrow();
    }

    /** Runs the load without recording it, while a leader of each partition is crashed and restarted. */
    void runThroughLeaderRestarts() throws InterruptedException {
        run(
                1,
                () -> IntStream.range(0, PlacementSizes.PARTITIONS)
                        .mapToObj(cluster::leader)
                        .forEach(cluster::restart));
    }

    /** Of the commands in the last recorded seconds, the percentage that spanned partitions. */
    double lastShare(int count) {
        return 100 * last(count).mapToDouble(Second::share).average().orElseThrow();
    }

    double lastRate(int count) {
        return last(count).mapToDouble(Second::rate).average().orElseThrow();
    }

    /**
     * The worst second's rate, as a percentage of the rate before the placement changes began. Empty if there was no
     * change.
     */
    OptionalDouble worstSecondOfAMove() {
        DoubleStream.Builder shares = DoubleStream.builder();
        double before = 0;
        for (int i = 1; i < seconds.size(); i++) {
            if (seconds.get(i).moving() && (before == 0 || !seconds.get(i - 1).moving())) {
                before = seconds.subList(Math.max(0, i - SECONDS_BEFORE), i).stream()
                        .mapToDouble(Second::rate)
                        .average()
                        .orElseThrow();
            }
            if (seconds.get(i).moving() && before > 0) {
                shares.add(100 * seconds.get(i).rate() / before);
            }
        }
        return shares.build().min();
    }

    /** The service's invariant holds, and the replicas agree. */
    void check() throws InterruptedException {
        driver.requireInvariant();
        driver.requireEqualDigests();
    }

    static void plot(CaseRun run, String note, Map<String, PlacementSubject> subjects) {
        String end = "; dots mark moves" + note;
        run.plot(plot(run.caseName() + ": thousands of commands/s" + end, subjects, second -> second.rate() / 1000));
        run.plot(plot(
                run.caseName() + ": % of commands across partitions" + end, subjects, second -> 100 * second.share()));
    }

    @Override
    public void close() {
        driver.close();
        cluster.close();
    }

    private static Plot plot(String title, Map<String, PlacementSubject> subjects, ToDoubleFunction<Second> figure) {
        Map<String, Plot.Line> lines = new LinkedHashMap<>();
        subjects.forEach((name, subject) -> {
            BitSet moves = new BitSet();
            IntStream.range(0, subject.seconds.size())
                    .filter(i -> subject.seconds.get(i).moving())
                    .forEach(moves::set);
            lines.put(
                    name,
                    new Plot.Line(subject.seconds.stream().mapToDouble(figure).toArray(), moves));
        });
        return new Plot(title, 1, lines);
    }

    private Stream<Second> last(int count) {
        return seconds.stream().skip(Math.max(0, seconds.size() - count));
    }

    private List<Second> run(int count, Runnable first) throws InterruptedException {
        List<Second> seen = new ArrayList<>();
        long epoch = status().epoch();
        try (WorkloadLoad load = driver.start()) {
            first.run();
            load.lap(Duration.ZERO);
            while (seen.size() < count) {
                // Fetching the status takes time too, so it starts a little early.
                Thread.sleep(800);
                ClusterStatus status = status();
                seen.add(new Second(
                        load.lap(Duration.ofSeconds(1)).commandsPerSecond(),
                        status.multiPartitionShare(),
                        status.epoch() > epoch));
                epoch = status.epoch();
            }
        }
        return seen;
    }

    private ClusterStatus status() {
        return ClusterStatus.fetch(cluster.config());
    }
}
