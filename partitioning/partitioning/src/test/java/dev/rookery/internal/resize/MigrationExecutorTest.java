package dev.rookery.internal.resize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.placement.PartitionProbe;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationExecutorTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 63, 64, 65, Placement.MAX_OVERRIDE_KEY_CHARS})
    void aStepFitsTheSmallestLimitOnACommandHoweverLongItsKeys(int chars) {
        PlacementChange.Move move = MigrationExecutor.firstOf(IntStream.range(0, 5000)
                .mapToObj(key -> Map.entry("\u20ac".repeat(chars - 1) + (char) (0x4e00 + key), 1000)));

        assertThat(move.keys()).hasSizeBetween(256, MigrationExecutor.MAX_KEYS);
        assertThat(move.envelope(1).body().length()).isLessThan(256 << 10);
    }

    @Test
    void aJoinThatAReleaseHasPutOffDoesNotBlockTheNextJoinButAMembersOpenChangeDoes() {
        Placement placement = Placement.initial(
                PartitioningOracle.byHash(),
                ClusterConfig.builder()
                        .engine("bft-smart")
                        .nodes(List.of(new Node(0, 0, "localhost", 1, 2)))
                        .build());
        PartitionProbe.Report moving = new PartitionProbe.Report(0, true, false, List.of(), false, 0);

        assertThat(MigrationExecutor.isReadyForChange(1, moving, placement)).isTrue();
        assertThat(MigrationExecutor.isReadyForChange(0, moving, placement)).isFalse();
    }
}
