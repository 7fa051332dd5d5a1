package dev.rookery.benchmarks.latency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.peers.PeerComparison;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LatencySuiteTest {
    @Test
    void theOpenLoopOffersHalfOfThePeakThatWasJustMeasured() throws Exception {
        Map<String, Double> figures = new HashMap<>();
        CaseRun run = new CaseRun(
                "latency", "half-load", true, result -> figures.put(result.subject(), result.value()), line -> {});

        LatencySuite.measureAtHalfLoad(run, new PeerComparison.Plan(Duration.ofMillis(10), 0, 1, 1), "bft-smart");

        assertThat(figures.get("rookery-bft-smart, offered")).isEqualTo(figures.get("rookery-bft-smart, peak") / 2);
        assertThat(figures.get("rookery-bft-smart, p50")).isPositive();
        assertThat(figures.get("p99 over p50")).isGreaterThanOrEqualTo(1);
    }
}
