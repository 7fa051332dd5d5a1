package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.PlacementKind;
import dev.rookery.partitioning.Tallies.Add;
import dev.rookery.partitioning.Tallies.AddEach;
import dev.rookery.partitioning.Tallies.AddInTurn;
import dev.rookery.partitioning.Tallies.AddInTurnLater;
import dev.rookery.partitioning.Tallies.Sum;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Partition 0 coordinates a command that becomes exclusive, while a command at its other destination is unsettled. */
class HeldUpDestinationTest {
    private final VirtualPartitions cluster =
            new VirtualPartitions(PlacementKind.STATIC, new Tallies(), new Tallies(), new Tallies(), new Tallies());

    /** Partition 2 votes on the second command, but cannot sequence it before the first. Partition 1 sequences it. */
    @BeforeEach
    void leaveACommandUnsettledAtPartition1() {
        cluster.crash(3);
        assertThat(cluster.call(new Add("2a", "3a"))).startsWith("Unknown");
        assertThat(cluster.call(new AddEach(List.of("1a", "2b")))).startsWith("Unknown");
    }

    @Test
    void aClientsCommandRunsBesideOthersAndBothPartitionsGoOn() {
        assertThat(cluster.call(needing(4))).isEqualTo("null");

        assertThat(cluster.call(new Sum("0k0", "0k3", "1z"))).isEqualTo("2");
    }

    @Test
    void aTimerWaitsWithoutHoldingUpEitherPartitionAndRunsAfterwards() {
        cluster.call(new AddInTurnLater("0t", needing(12)));
        assertThat(cluster.call(new Sum("0k11", "1z"))).isEqualTo("0");

        cluster.replay(3, new Tallies());
        cluster.pass();
        assertThat(cluster.call(new Sum("0k11", "1z"))).isEqualTo("1");
    }

    private static AddInTurn needing(int keys) {
        return new AddInTurn(
                List.of("0b", "1b"),
                IntStream.range(0, keys).mapToObj(i -> "0k" + i).toList());
    }
}
