package dev.rookery.benchmarks.crosspartition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rookery.benchmarks.CaseRun;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each case also checks its counters and its replicas' digests. */
class CrossPartitionSuiteTest {
    private static final CrossPartitionSizes TINY =
            new CrossPartitionSizes(List.of(2), 1, 50, 32, Duration.ZERO, Duration.ofMillis(20), 0, 1);

    @Test
    void theCostOfMultiPartitionCommandsComesFromTheRatesBesideIt() throws Exception {
        Map<String, Double> figures = run("spans");
        assertThat(figures).hasSize(7);
        assertThat(figures.get("0%") * (1 - figures.get("throughput lost, dependent 10% over 2") / 100))
                .isCloseTo(figures.get("dependent 10% over 2"), within(1e-6));
    }

    @Test
    void voleryRunsOnOnePartitionAndOnTwo() throws Exception {
        Map<String, Double> figures = run("volery");

        assertThat(figures.get("2 / 1, 10% creates and deletes"))
                .isPositive()
                .isEqualTo(figures.get("2 partitions, 10% creates and deletes")
                        / figures.get("1 partition, 10% creates and deletes"));
    }

    @Test
    void eachWayRunsOnHotKeys() throws Exception {
        Map<String, Double> figures = run("hot-key");
        assertThat(figures).hasSize(21);
        assertThat(figures.get("borrow, hot key at each / no conflicts"))
                .isPositive()
                .isEqualTo(figures.get("borrow, hot key at each") / figures.get("borrow, no conflicts"));
    }

    @Test
    void aCommandOnTwoPartitionsTakesThreeEntriesIfItsValuesAndAcknowledgementsCanJoinTheNext() throws Exception {
        Map<String, Double> figures = run("counts");
        assertThat(figures.get("one partition, 100 ms apart, log until the reply"))
                .isEqualTo(1);
        for (String way : List.of("independent", "exchange", "borrow")) {
            assertThat(figures.get(way + ", 100 ms apart, log until the reply")).isEqualTo(3);
            assertThat(figures.get(way + ", 10 ms apart, log")).isBetween(3.0, 3.2);
        }
    }

    @Test
    void aThousandRemoteRowsTakeAtMostTenRunsOnRealThreads() throws Exception {
        Map<String, Double> figures = run("rows");
        figures.keySet().removeIf(subject -> !subject.endsWith(", runs"));

        assertThat(figures)
                .hasSize(10)
                .allSatisfy((subject, runs) -> assertThat(runs).isBetween(2.0, 10.0));
    }

    @Test
    void bothWaysOfSettlingWorkOverDelayedLinks() throws Exception {
        Map<String, Double> figures = run("settling-3ms-links");

        assertThat(figures.get("reply / execution"))
                .isPositive()
                .isEqualTo(figures.get("delayed reply") / figures.get("delayed execution"));
    }

    @Test
    void theRiseInLatencyComesFromTheMediansBesideIt() throws Exception {
        Map<String, Double> figures = run("ten-percent");
        assertThat(figures.get("latency beside 0%") * figures.get("latency over that of 0%, independent"))
                .isCloseTo(figures.get("latency beside independent 10% over 2"), within(1e-6));
    }

    @Test
    void timestampsAndRoundsAreComparedUnderLoadAndIdle() throws Exception {
        assertThat(run("ordering"))
                .hasSize(9)
                .allSatisfy((subject, value) -> assertThat(value).isPositive());
    }

    @Test
    void cachingSavesBytesAndDiffsSaveMore() throws Exception {
        Map<String, Double> figures = run("caching-3ms-links");

        assertThat(figures.get("bytes, off")).isBetween(1.9 * DocumentService.BYTES, 4.0 * DocumentService.BYTES);
        for (String mode : List.of("conservative", "speculative")) {
            assertThat(figures.get("bytes, " + mode)).isLessThan(figures.get("bytes, off") / 2);
            assertThat(figures.get("bytes, " + mode + " with diffs")).isLessThan(figures.get("bytes, " + mode) / 2);
        }
        // A proposal must go there, and a vote come back.
        assertThat(figures.get("latency, off")).isGreaterThan(6000);
    }

    @Test
    void takersOfOneBookAreComparedWithAFootprintOfEverything() throws Exception {
        Map<String, Double> figures = run("contention");

        assertThat(figures).hasSize(15);
        assertThat(figures.get("2 partitions, 64 open, need / everything"))
                .isPositive()
                .isEqualTo(
                        figures.get("2 partitions, 64 open, need") / figures.get("2 partitions, 64 open, everything"));
    }

    @Test
    void theExchangeTradesOnEachClusterWithNoFailure() throws Exception {
        Map<String, Double> figures = run("exchange");

        assertThat(figures).hasSize(10).containsKeys("1 partition", "4 partitions by borrow");
        figures.forEach((subject, value) -> assertThat(value == 0).as(subject).isEqualTo(subject.startsWith("failed")));
    }

    private static Map<String, Double> run(String caseName) throws Exception {
        Map<String, Double> figures = new LinkedHashMap<>();
        CaseRun run = new CaseRun(
                "cross-partition", caseName, true, result -> figures.put(result.subject(), result.value()), line -> {});
        new CrossPartitionSuite().run(run, TINY);
        return figures;
    }
}
