package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a tenth of commands on two partitions costs: in throughput, and in the median latency of the other commands. */
final class TenPercent {
    private static final GenepiWorkload NONE = new GenepiWorkload(false, 0, 2);
    private static final List<GenepiWorkload> MIXES =
            List.of(new GenepiWorkload(true, 10, 2), new GenepiWorkload(false, 10, 2));

    private TenPercent() {}

    static void measure(CaseRun run, CrossPartitionSizes all, Testbed testbed, @Nullable Duration delay)
            throws Exception {
        CrossPartitionSizes sizes = all.onTwoPartitions();
        CounterCluster cluster = new CounterCluster(testbed, sizes, ClusterConfig.builder(), delay);

        Comparison throughput = new Comparison(run, "commands/s");
        throughput.add("0%", () -> cluster.steadyRate(NONE));
        MIXES.forEach(mix -> throughput.add(mix.label(), () -> cluster.steadyRate(mix)));
        // The ratios are close to 1, and so need more rounds than other cases.
        Comparison.Medians rates = throughput.measure(sizes.warmUpRounds(), 2 * sizes.rounds() + 1);
        for (GenepiWorkload mix : MIXES) {
            run.report("throughput lost, " + mix.kind(), 100 * (1 - rates.ratio(mix.label(), "0%")), "%");
        }

        // All subjects get the same rate: half of the lowest that any of them has reached.
        double perSecond =
                rates.bySubject().values().stream().min(Double::compare).orElseThrow() / 2;
        Comparison latency = new Comparison(run, "us");
        latency.add("latency beside 0%", () -> cluster.singlePartitionMicros(NONE, perSecond));
        MIXES.forEach(mix -> latency.add(beside(mix), () -> cluster.singlePartitionMicros(mix, perSecond)));
        Comparison.Medians latencies = sizes.measure(latency);
        for (GenepiWorkload mix : MIXES) {
            run.report(
                    "latency over that of 0%, " + mix.kind(), latencies.ratio(beside(mix), "latency beside 0%"), "x");
        }
        cluster.requireEachUpdateOnce();
    }

    private static String beside(GenepiWorkload mix) {
        return "latency beside " + mix.label();
    }
}
