package dev.rookery.benchmarks.crosspartition;

import dev.rookery.RookeryException;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.cluster.Testbed;
import java.time.Duration;
import java.util.List;

/** What commands with several partitions cost, and what each way of ordering, settling and caching them saves. */
public final class CrossPartitionSuite implements Suite {
    private static final CrossPartitionSizes FULL = new CrossPartitionSizes(
            List.of(2, 5, 10), 3, 20_000, 2048, Duration.ofSeconds(45), Duration.ofSeconds(1), 1, 5);
    private static final CrossPartitionSizes QUICK = new CrossPartitionSizes(
            List.of(2, 5, 10), 1, 5_000, 512, Duration.ofSeconds(10), Duration.ofMillis(200), 1, 3);

    /** What Genepi's evaluation adds to each decision of a group, and so to each message between partitions. */
    private static final Duration DELAY = Duration.ofMillis(3);

    /** The cases share this JVM, so only the first has to warm it up. */
    private boolean warm;

    @Override
    public String name() {
        return "cross-partition";
    }

    @Override
    public String description() {
        return "The cost of commands with several partitions, by share, span, settling, ordering and caching.";
    }

    @Override
    public List<String> cases() {
        return List.of(
                "independent",
                "dependent",
                "settling",
                "settling-3ms-links",
                "latency",
                "ordering",
                "caching",
                "caching-3ms-links");
    }

    @Override
    public void run(CaseRun run) throws Exception {
        run(run, run.quick() ? QUICK : FULL);
    }

    void run(CaseRun run, CrossPartitionSizes sizes) throws Exception {
        try {
            if (!warm && !sizes.jitWarmUp().isZero()) {
                run.progress("warming up for " + sizes.jitWarmUp().toSeconds() + " s");
                try (Testbed testbed = new Testbed(sizes.replicas())) {
                    new GenepiMicrobenchmark(run, sizes, testbed).warmUp();
                }
                warm = true;
            }
            measure(run, sizes);
        } catch (RookeryException e) {
            throw new BenchmarkFailedException("A request failed: " + e, e);
        }
    }

    private static void measure(CaseRun run, CrossPartitionSizes sizes) throws Exception {
        try (Testbed testbed = new Testbed(sizes.replicas())) {
            GenepiMicrobenchmark microbenchmark = new GenepiMicrobenchmark(run, sizes, testbed);
            switch (run.caseName()) {
                case "independent" -> microbenchmark.shares(true);
                case "dependent" -> microbenchmark.shares(false);
                case "settling" -> microbenchmark.settling(null);
                case "settling-3ms-links" -> microbenchmark.settling(DELAY);
                case "latency" -> microbenchmark.latency();
                case "ordering" -> microbenchmark.ordering();
                case "caching" -> LargeObjects.compare(run, sizes, testbed, Duration.ZERO);
                case "caching-3ms-links" -> LargeObjects.compare(run, sizes, testbed, DELAY);
                default -> throw new IllegalArgumentException("There is no case " + run.caseName() + ".");
            }
            microbenchmark.requireEachUpdateOnce();
            testbed.requireEqualDigests();
        }
    }
}
