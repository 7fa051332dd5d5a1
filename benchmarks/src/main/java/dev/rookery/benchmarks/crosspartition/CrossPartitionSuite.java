package dev.rookery.benchmarks.crosspartition;

import dev.rookery.RookeryException;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.cluster.Testbed;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What commands with several partitions cost, and what each way of ordering, settling and caching them saves. */
public final class CrossPartitionSuite implements Suite {
    /** One case. The suite closes the testbed, after it has compared the digests of all its replicas. */
    private interface Case {
        void measure(CaseRun run, CrossPartitionSizes sizes, Testbed testbed) throws Exception;
    }

    private static final CrossPartitionSizes FULL = new CrossPartitionSizes(
            List.of(2, 5, 10), 3, 20_000, 2048, Duration.ofSeconds(36), Duration.ofMillis(500), 1, 3);
    private static final CrossPartitionSizes QUICK = new CrossPartitionSizes(
            List.of(2, 5, 10), 1, 5_000, 512, Duration.ofSeconds(10), Duration.ofMillis(200), 1, 3);

    /** What Genepi's evaluation adds to each decision of a group, and so to each message between partitions. */
    private static final Duration DELAY = Duration.ofMillis(3);

    private static final Map<String, Case> CASES = table();

    /** The cases share this JVM, so only the first has to warm it up. */
    private boolean warm;

    private static Map<String, Case> table() {
        Map<String, Case> cases = new LinkedHashMap<>();
        cases.put("ten-percent", (run, sizes, testbed) -> TenPercent.measure(run, sizes, testbed, null));
        cases.put("ten-percent-3ms-links", (run, sizes, testbed) -> TenPercent.measure(run, sizes, testbed, DELAY));
        cases.put("hot-key", (run, sizes, testbed) -> HotKeys.measure(run, sizes, testbed, null));
        cases.put("hot-key-3ms-links", (run, sizes, testbed) -> HotKeys.measure(run, sizes, testbed, DELAY));
        cases.put("counts", (run, sizes, testbed) -> CommandCounts.measure(run, sizes));

        cases.put("rows", RemoteRows::measure);
        cases.put("contention", ContendedTakers::measure);
        cases.put("exchange", ExchangeTrading::measure);
        cases.put("volery", (run, sizes, testbed) -> VoleryPartitions.measure(run, sizes));
        cases.put("spans", GenepiMicrobenchmark::spans);
        cases.put("settling", (run, sizes, testbed) -> GenepiMicrobenchmark.settling(run, sizes, testbed, null));
        cases.put(
                "settling-3ms-links",
                (run, sizes, testbed) -> GenepiMicrobenchmark.settling(run, sizes, testbed, DELAY));
        cases.put("ordering", GenepiMicrobenchmark::ordering);
        cases.put("caching", (run, sizes, testbed) -> LargeObjects.compare(run, sizes, testbed, Duration.ZERO));
        cases.put("caching-3ms-links", (run, sizes, testbed) -> LargeObjects.compare(run, sizes, testbed, DELAY));
        return cases;
    }

    @Override
    public String name() {
        return "cross-partition";
    }

    @Override
    public String description() {
        return "The cost of commands with several partitions, by share, span, conflicts, ordering and caching.";
    }

    @Override
    public List<String> cases() {
        return List.copyOf(CASES.keySet());
    }

    @Override
    public void run(CaseRun run) throws Exception {
        run(run, run.quick() ? QUICK : FULL);
    }

    void run(CaseRun run, CrossPartitionSizes sizes) throws Exception {
        Case chosen = CASES.get(run.caseName());
        if (chosen == null) {
            throw new IllegalArgumentException("There is no case " + run.caseName() + ".");
        }
        try {
            if (!warm && !sizes.jitWarmUp().isZero()) {
                run.progress("warming up for " + sizes.jitWarmUp().toSeconds() + " s");
                try (Testbed testbed = new Testbed(sizes.replicas())) {
                    GenepiMicrobenchmark.warmUp(sizes, testbed);
                }
                warm = true;
            }
            try (Testbed testbed = new Testbed(sizes.replicas())) {
                chosen.measure(run, sizes, testbed);
                testbed.requireEqualDigests();
            }
        } catch (RookeryException e) {
            throw new BenchmarkFailedException("A request failed: " + e, e);
        }
    }
}
