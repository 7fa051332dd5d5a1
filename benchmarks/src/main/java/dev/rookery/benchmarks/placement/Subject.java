package dev.rookery.benchmarks.placement;

import dev.rookery.Client;
import dev.rookery.ClusterStatus;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioning;
import dev.rookery.StateMachine;
import dev.rookery.apps.Load;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.Plot;
import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.process.Child;
import dev.rookery.internal.host.StatusProbe;
import dev.rookery.testkit.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One cluster in this JVM with its workload, and what it did in each second of its load. */
final class Subject implements AutoCloseable {
    static final String HASH = "hash";
    static final String OFFLINE = "offline";
    static final String DYNAMIC = "dynamic";

    /** A move is compared with so many seconds before it. */
    private static final int SECONDS_BEFORE = 3;

    /** @param moving whether the placement took a step */
    private record Second(double rate, double share, boolean moving) {}

    private final LocalCluster cluster;
    private final Client client;
    private final Workload workload;
    private final List<Second> seconds = new ArrayList<>();
    private long seed;

    Subject(
            Plan plan,
            Supplier<StateMachine> service,
            PlacementKind placement,
            Execution execution,
            Workload workload) {
        this.workload = workload;
        // The replicas outnumber the cores, so more workers would only take turns.
        this.cluster = LocalCluster.of(service)
                .partitions(Plan.PARTITIONS)
                .replicas(plan.replicas())
                .configure(settings -> settings.workers(1)
                        .placement(placement)
                        .execution(execution)
                        .repartitioning(Repartitioning.defaults()
                                .withPlanEvery(Duration.ofSeconds(10))
                                .withHalfLife(Duration.ofSeconds(20))))
                .start();
        this.client = cluster.client();
        try {
            client.load(workload.setUp().stream(), done -> {});
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Runs the load, and adds those seconds to the record. */
    void record(int count) throws InterruptedException {
        seconds.addAll(run(count, () -> {}));
    }

    /** Runs the load off the record, and gives its commands/s. */
    double rate(int count) throws InterruptedException {
        return run(count, () -> {}).stream().mapToDouble(Second::rate).average().orElseThrow();
    }

    /** Runs the load off the record, while a leader of each partition is crashed and restarted. */
    void suffer() throws InterruptedException {
        run(
                1,
                () -> IntStream.range(0, Plan.PARTITIONS)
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

    /** As a percentage of the rate before the steps began; none if no step was taken. */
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
        try {
            workload.check(client::call);
        } catch (IllegalStateException e) {
            throw new BenchmarkFailedException(String.valueOf(e.getMessage()), e);
        }
        long startNanos = System.nanoTime();
        while (!ServerCluster.agree(cluster.status())) {
            if (System.nanoTime() - startNanos > Child.PATIENCE.toNanos()) {
                throw new BenchmarkFailedException("The replicas did not reach one position.");
            }
            Thread.sleep(100);
        }
    }

    static void plot(Run run, String note, Map<String, Subject> subjects) throws IOException {
        String end = "; dots mark moves" + note;
        Plot.save(
                run,
                "throughput",
                plot(run.caseName() + ": thousands of commands/s" + end, subjects, second -> second.rate() / 1000));
        Plot.save(
                run,
                "the multi-partition share",
                plot(
                        run.caseName() + ": % of commands across partitions" + end,
                        subjects,
                        second -> 100 * second.share()));
    }

    @Override
    public void close() {
        client.close();
        cluster.close();
    }

    private static String plot(String title, Map<String, Subject> subjects, ToDoubleFunction<Second> figure) {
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
        return Plot.of(title, 1, lines);
    }

    private Stream<Second> last(int count) {
        return seconds.stream().skip(Math.max(0, seconds.size() - count));
    }

    private List<Second> run(int count, Runnable first) throws InterruptedException {
        List<Second> seen = new ArrayList<>();
        long epoch = status().epoch();
        try (Load load = Load.start(workload, client, ++seed)) {
            first.run();
            long commands = load.commands();
            for (long lastNanos = System.nanoTime(); seen.size() < count && load.running(); ) {
                ClusterStatus status = statusAfter(lastNanos + TimeUnit.SECONDS.toNanos(1));
                long nowNanos = System.nanoTime();
                long done = load.commands();
                seen.add(new Second(
                        (done - commands) * 1e9 / (nowNanos - lastNanos),
                        status.multiPartitionShare(),
                        status.epoch() > epoch));
                epoch = status.epoch();
                commands = done;
                lastNanos = nowNanos;
            }
        } catch (IllegalStateException e) {
            throw new BenchmarkFailedException(String.valueOf(e.getMessage()), e);
        }
        return seen;
    }

    /** Asking takes time too, so it begins a little early. */
    private ClusterStatus statusAfter(long dueNanos) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(200));
        ClusterStatus status = status();
        TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
        return status;
    }

    private ClusterStatus status() {
        return new ClusterStatus(StatusProbe.ask(cluster.config(), false));
    }
}
