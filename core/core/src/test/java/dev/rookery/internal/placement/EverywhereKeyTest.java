package dev.rookery.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.junit.jupiter.api.Test;

class EverywhereKeyTest {
    private static final String PRICES = "prices";

    @Test
    void onePartitionIsResponsibleForItAlthoughTheOracleGivesItNoSlot() {
        Placement placement = placement(Integer::parseInt);

        assertThat(placement.responsiblePartition(PRICES)).isZero();
        assertThat(placement.coordinator(Footprint.reads(PRICES), Execution.EXCHANGE))
                .isZero();
        assertThat(placement.hasOverride(PRICES)).isFalse();
        assertThatThrownBy(() -> placement.responsiblePartition("unknown")).isInstanceOf(NumberFormatException.class);
    }

    @Test
    void oraclesThatGiveItDifferentSlotsAgreeOnWhichPartitionSavesIt() {
        List<Placement> builds = List.of(placement(key -> 0), placement(key -> 1), placement(Integer::parseInt));

        assertThat(builds).extracting(build -> build.backupPartition(PRICES)).containsOnly(0);
        assertThat(builds).extracting(build -> build.backupPartition("1")).containsExactly(0, 1, 1);
    }

    private static Placement placement(PartitioningOracle slots) {
        PartitioningOracle oracle = new PartitioningOracle() {
            @Override
            public int slot(String key) {
                return slots.slot(key);
            }

            @Override
            public boolean isEverywhere(String key) {
                return key.equals(PRICES);
            }
        };
        List<Node> nodes = List.of(new Node(0, 0, "localhost", 1, 2), new Node(1, 0, "localhost", 3, 4));
        return Placement.initial(
                oracle, ClusterConfig.builder().engine("bft-smart").nodes(nodes).build());
    }
}
