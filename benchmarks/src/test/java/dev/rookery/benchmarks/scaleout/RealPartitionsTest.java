package dev.rookery.benchmarks.scaleout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.CaseRun;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RealPartitionsTest {
    @Test
    void itReturnsTheCostsThatItReportsAndNoneIsBelowTheTimeThatACommandBlocks() throws Exception {
        Map<String, Double> figures = new HashMap<>();
        CaseRun run = new CaseRun(
                "scale-out", "real", true, result -> figures.put(result.subject(), result.value()), line -> {});

        Costs costs = RealPartitions.measure(run, new RealPartitions.Plan(List.of(1, 2), Duration.ofMillis(50), 0, 1));

        assertThat(figures.get("speed-up at 2")).isEqualTo(figures.get("2 partitions") / figures.get("1 partition"));
        assertThat(List.of(costs.workerMicros(), costs.singlePartitionMicros(), costs.twoPartitionMicros()))
                .containsExactly(
                        figures.get("time on a worker"),
                        figures.get("idle latency over 1 partition"),
                        figures.get("idle latency over 2 partitions"))
                .allMatch(micros -> micros >= 1000);
    }
}
