package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.Ordering;
import dev.rookery.Settling;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The experiments on Genepi's workload. */
final class GenepiMicrobenchmark {
    private static final String RATE = "commands/s";
    private static final String MICROS = "us";
    private static final String RATIO = "x";
    private static final List<Integer> PERCENTS = List.of(1, 10, 50);
    /** The paper's α and δ. */
    private static final Ordering ROUNDS = Ordering.rounds(Duration.ofMillis(5), 2);

    private final CaseRun run;
    private final CrossPartitionSizes sizes;
    private final Testbed testbed;
    private final List<CounterCluster> clusters = new ArrayList<>();

    GenepiMicrobenchmark(CaseRun run, CrossPartitionSizes sizes, Testbed testbed) {
        this.run = run;
        this.sizes = sizes;
        this.testbed = testbed;
    }

    /**
     * Full load shows the JIT compiler what is hot, but among so many busy threads it hardly gets to run. So full load
     * alternates with one command at a time.
     */
    void warmUp() throws InterruptedException {
        CounterCluster cluster = start(ClusterConfig.builder(), null);
        long startNanos = System.nanoTime();
        for (int turn = 0; System.nanoTime() - startNanos < sizes.jitWarmUp().toNanos(); turn++) {
            GenepiWorkload mix = new GenepiWorkload(
                    turn % 2 == 0,
                    10,
                    sizes.spans().get(turn / 2 % sizes.spans().size()));
            cluster.rate(mix);
            cluster.idleMicros(mix, sizes.turn().multipliedBy(2));
        }
    }

    /** Throughput by the share of multi-partition commands and by their span. */
    void shares(boolean independent) throws Exception {
        CounterCluster cluster = start(ClusterConfig.builder(), null);
        Comparison comparison = new Comparison(run, RATE);
        for (int span : sizes.spans()) {
            for (int percent : PERCENTS) {
                GenepiWorkload mix = new GenepiWorkload(independent, percent, span);
                comparison.add(mix.label(), () -> cluster.rate(mix));
            }
        }
        Comparison.Medians rates = sizes.measure(comparison);
        for (int span : sizes.spans()) {
            double kept = rates.ratio(
                    new GenepiWorkload(independent, 10, span).label(),
                    new GenepiWorkload(independent, 1, span).label());
            run.report("cost of 1% to 10% over " + span, 100 * (1 - kept), "%");
        }
    }

    /** Delayed reply against delayed execution, where a command that waits holds up all behind it. */
    void settling(@Nullable Duration delay) throws Exception {
        CounterCluster reply = start(sequential().settling(Settling.DELAYED_REPLY), delay);
        CounterCluster execution = start(sequential().settling(Settling.DELAYED_EXECUTION), delay);
        GenepiWorkload mix = new GenepiWorkload(true, 50, 2);
        Comparison comparison = new Comparison(run, RATE);
        comparison.add("delayed reply", () -> reply.rate(mix));
        comparison.add("delayed execution", () -> execution.rate(mix));
        run.report("reply / execution", sizes.measure(comparison).ratio("delayed reply", "delayed execution"), RATIO);
    }

    /** What multi-partition commands do to the latency of the others. Both sides of a ratio get the same rate. */
    void latency() throws Exception {
        CounterCluster cluster = start(ClusterConfig.builder(), null);
        List<GenepiWorkload> mixes = sizes.spans().stream()
                .map(span -> new GenepiWorkload(true, 10, span))
                .toList();
        Comparison peaks = new Comparison(run, RATE);
        mixes.forEach(mix -> peaks.add("full load, " + mix.label(), () -> cluster.rate(mix)));
        Comparison.Medians full = peaks.measure(sizes.warmUpRounds(), Math.min(3, sizes.rounds()));

        Comparison comparison = new Comparison(run, MICROS);
        for (GenepiWorkload mix : mixes) {
            double half = full.of("full load, " + mix.label()) / 2;
            GenepiWorkload none = new GenepiWorkload(true, 0, mix.span());
            comparison.add(baseline(mix), () -> cluster.singlePartitionMicros(none, half));
            comparison.add(mix.label(), () -> cluster.singlePartitionMicros(mix, half));
        }
        Comparison.Medians latencies = sizes.measure(comparison);
        for (GenepiWorkload mix : mixes) {
            double ratio = latencies.ratio(mix.label(), baseline(mix));
            run.report("rise from 0% to " + mix.label(), 100 * (ratio - 1), "%");
        }
    }

    /** Timestamps against rounds: throughput, and the latency of a two-partition command. */
    void ordering() throws Exception {
        CounterCluster timestamps = start(ClusterConfig.builder().ordering(Ordering.timestamps()), null);
        CounterCluster rounds = start(ClusterConfig.builder().ordering(ROUNDS), null);
        for (GenepiWorkload mix : List.of(new GenepiWorkload(true, 10, 2), new GenepiWorkload(false, 50, 2))) {
            String what = (mix.independent() ? "independent " : "dependent ") + mix.label();
            compareOrderings(what, RATE, () -> timestamps.rate(mix), () -> rounds.rate(mix));
        }
        GenepiWorkload all = new GenepiWorkload(true, 100, 2);
        Duration turn = sizes.turn().dividedBy(2);
        compareOrderings(
                "idle latency", MICROS, () -> timestamps.idleMicros(all, turn), () -> rounds.idleMicros(all, turn));
    }

    void requireEachUpdateOnce() {
        clusters.forEach(CounterCluster::requireEachUpdateOnce);
    }

    private void compareOrderings(String what, String unit, Comparison.Trial timestamps, Comparison.Trial rounds)
            throws Exception {
        Comparison comparison = new Comparison(run, unit);
        comparison.add(what + ", timestamps", timestamps);
        comparison.add(what + ", rounds", rounds);
        double ratio = sizes.measure(comparison).ratio(what + ", rounds", what + ", timestamps");
        run.report(what + ", rounds / timestamps", ratio, RATIO);
    }

    private CounterCluster start(ClusterConfig.Builder settings, @Nullable Duration delay) throws InterruptedException {
        CounterCluster cluster = new CounterCluster(testbed, sizes, settings, delay);
        clusters.add(cluster);
        return cluster;
    }

    private static String baseline(GenepiWorkload mix) {
        return "0% at the rate of " + mix.label();
    }

    private static ClusterConfig.Builder sequential() {
        return ClusterConfig.builder().scheduler(SchedulerKind.SEQUENTIAL);
    }
}
