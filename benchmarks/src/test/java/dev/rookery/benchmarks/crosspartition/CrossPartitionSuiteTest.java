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
    void theCostOfMoreMultiPartitionCommandsComesFromTheRatesBesideIt() throws Exception {
        for (String name : List.of("independent", "dependent")) {
            Map<String, Double> figures = run(name);

            assertThat(figures).containsOnlyKeys("1% over 2", "10% over 2", "50% over 2", "cost of 1% to 10% over 2");
            assertThat(figures.get("1% over 2") * (1 - figures.get("cost of 1% to 10% over 2") / 100))
                    .isCloseTo(figures.get("10% over 2"), within(1e-6));
        }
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
        Map<String, Double> figures = run("latency");

        assertThat(figures.get("0% at the rate of 10% over 2") * (1 + figures.get("rise from 0% to 10% over 2") / 100))
                .isCloseTo(figures.get("10% over 2"), within(1e-6));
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

    private static Map<String, Double> run(String caseName) throws Exception {
        Map<String, Double> figures = new LinkedHashMap<>();
        CaseRun run = new CaseRun(
                "cross-partition", caseName, true, result -> figures.put(result.subject(), result.value()), line -> {});
        new CrossPartitionSuite().run(run, TINY);
        return figures;
    }
}
