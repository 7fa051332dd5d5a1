package dev.rookery.benchmarks.crosspartition;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.benchmarks.cluster.Testbed;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GenepiWorkloadTest {
    @ParameterizedTest
    @CsvSource({"true, 0, 2", "true, 1, 2", "false, 10, 5", "true, 50, 10"})
    void itsShareOfCommandsSpreadsTenKeysEvenlyOverItsSpan(boolean independent, int percent, int span) {
        GenepiWorkload mix = new GenepiWorkload(independent, percent, span);
        SplittableRandom random = new SplittableRandom(1);
        int crossing = 0;

        for (int i = 0; i < 2000; i++) {
            Command<?> command = mix.draw(random, 10, 20);
            Map<Integer, Long> keysByPartition = command.footprint().entries().stream()
                    .collect(groupingBy(entry -> Testbed.ORACLE.slot(entry.key()), counting()));
            int partitions = GenepiWorkload.crosses(command) ? span : 1;
            assertThat(keysByPartition.values()).hasSize(partitions).containsOnly(10L / partitions);
            assertThat(command instanceof Independent).isEqualTo(independent && partitions > 1);
            crossing += partitions > 1 ? 1 : 0;
        }

        double expected = 20.0 * percent;
        assertThat(Math.abs(crossing - expected)).isLessThanOrEqualTo(3 * Math.sqrt(expected));
    }
}
