package dev.rookery.benchmarks.scaleout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.CaseRun;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SimulatedPartitionsTest {
    @Test
    void theWorkersTimeLimitsAPartitionAndACommandOnTwoCostsBoth() {
        Map<String, Double> figures = new HashMap<>();
        CaseRun run = new CaseRun(
                "scale-out", "blocking-1ms", true, result -> figures.put(result.subject(), result.value()), line -> {});

        SimulatedPartitions.measure(run, new Costs(2000, 2800, 4000), List.of(1, 4), 400);

        assertThat(figures.get("simulated 1 partition")).isBetween(450.0, 530.0);
        assertThat(figures.get("simulated speed-up at 4, 0% over 2")).isBetween(3.7, 4.2);
        assertThat(figures.get("simulated speed-up at 4, 10% over 2")).isBetween(3.2, 3.8);
    }
}
