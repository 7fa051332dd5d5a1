package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Ordering;
import dev.rookery.Settling;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The experiments of Genepi's evaluation, on its workload. */
final class GenepiMicrobenchmark {
    private static final String RATE = "commands/s";
    private static final String RATIO = "x";
    /** The paper's α and δ. */
    private static final Ordering ROUNDS = Ordering.rounds(Duration.ofMillis(5), 2);

    private GenepiMicrobenchmark() {}

    /**
     * Full load shows the JIT compiler what is hot, but among so many busy threads it hardly gets to run. So full load
     * alternates with one command at a time.
     */
    static void warmUp(CrossPartitionSizes all, Testbed testbed) throws InterruptedException {
        CrossPartitionSizes sizes = all.onTwoPartitions();
        CounterCluster exchanging = new CounterCluster(testbed, sizes, ClusterConfig.builder(), null);
        CounterCluster borrowing =
                new CounterCluster(testbed, sizes, ClusterConfig.builder().execution(Execution.BORROW), null);
        long startNanos = System.nanoTime();
        for (int turn = 0; System.nanoTime() - startNanos < sizes.jitWarmUp().toNanos(); turn++) {
            CounterCluster cluster = turn % 3 == 2 ? borrowing : exchanging;
            GenepiWorkload mix = new GenepiWorkload(turn % 3 == 0, turn % 2 == 0 ? 10 : 50, 2);
            cluster.rate(mix);
            cluster.idleMicros(mix, sizes.turn());
        }
    }

    /** Throughput in the largest cluster, by the share of multi-partition commands and by their span. */
    static void spans(CaseRun run, CrossPartitionSizes sizes, Testbed testbed) throws Exception {
        CounterCluster cluster = new CounterCluster(testbed, sizes, ClusterConfig.builder(), null);
        List<GenepiWorkload> tenths = Stream.of(true, false)
                .flatMap(independent -> sizes.spans().stream().map(span -> new GenepiWorkload(independent, 10, span)))
                .toList();
        Comparison comparison = new Comparison(run, RATE);
        comparison.add("0%", () -> cluster.rate(new GenepiWorkload(false, 0, 2)));
        for (GenepiWorkload tenth : tenths) {
            GenepiWorkload half = new GenepiWorkload(tenth.independent(), 50, tenth.span());
            comparison.add(tenth.label(), () -> cluster.rate(tenth));
            comparison.add(half.label(), () -> cluster.rate(half));
        }
        Comparison.Medians rates = sizes.measure(comparison);
        for (GenepiWorkload tenth : tenths) {
            run.report("throughput lost, " + tenth.label(), 100 * (1 - rates.ratio(tenth.label(), "0%")), "%");
        }
        cluster.requireEachUpdateOnce();
    }

    /** Delayed reply against delayed execution, where a command that waits holds up all behind it. */
    static void settling(CaseRun run, CrossPartitionSizes all, Testbed testbed, @Nullable Duration delay)
            throws Exception {
        CrossPartitionSizes sizes = all.onTwoPartitions();
        CounterCluster reply = new CounterCluster(testbed, sizes, sequential(Settling.DELAYED_REPLY), delay);
        CounterCluster execution = new CounterCluster(testbed, sizes, sequential(Settling.DELAYED_EXECUTION), delay);
        GenepiWorkload mix = new GenepiWorkload(true, 50, 2);
        Comparison comparison = new Comparison(run, RATE);
        comparison.add("delayed reply", () -> reply.rate(mix));
        comparison.add("delayed execution", () -> execution.rate(mix));
        run.report("reply / execution", sizes.measure(comparison).ratio("delayed reply", "delayed execution"), RATIO);
        reply.requireEachUpdateOnce();
        execution.requireEachUpdateOnce();
    }

    /** Timestamps against rounds: throughput, and the latency of a two-partition command. */
    static void ordering(CaseRun run, CrossPartitionSizes all, Testbed testbed) throws Exception {
        CrossPartitionSizes sizes = all.onTwoPartitions();
        CounterCluster timestamps =
                new CounterCluster(testbed, sizes, ClusterConfig.builder().ordering(Ordering.timestamps()), null);
        CounterCluster rounds =
                new CounterCluster(testbed, sizes, ClusterConfig.builder().ordering(ROUNDS), null);
        for (GenepiWorkload mix : List.of(new GenepiWorkload(true, 10, 2), new GenepiWorkload(false, 50, 2))) {
            compareOrderings(run, sizes, mix.label(), RATE, () -> timestamps.rate(mix), () -> rounds.rate(mix));
        }
        GenepiWorkload crossing = new GenepiWorkload(true, 100, 2);
        Duration turn = sizes.turn().dividedBy(2);
        compareOrderings(
                run,
                sizes,
                "idle latency",
                "us",
                () -> timestamps.idleMicros(crossing, turn),
                () -> rounds.idleMicros(crossing, turn));
        timestamps.requireEachUpdateOnce();
        rounds.requireEachUpdateOnce();
    }

    private static void compareOrderings(
            CaseRun run,
            CrossPartitionSizes sizes,
            String what,
            String unit,
            Comparison.Trial timestamps,
            Comparison.Trial rounds)
            throws Exception {
        Comparison comparison = new Comparison(run, unit);
        comparison.add(what + ", timestamps", timestamps);
        comparison.add(what + ", rounds", rounds);
        double ratio = sizes.measure(comparison).ratio(what + ", rounds", what + ", timestamps");
        run.report(what + ", rounds / timestamps", ratio, RATIO);
    }

    private static ClusterConfig.Builder sequential(Settling settling) {
        return ClusterConfig.builder().scheduler(SchedulerKind.SEQUENTIAL).settling(settling);
    }
}
