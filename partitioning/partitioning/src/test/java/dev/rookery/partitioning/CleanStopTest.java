package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.PlacementKind;
import dev.rookery.partitioning.Tallies.Add;
import org.junit.jupiter.api.Test;

class CleanStopTest {
    @Test
    void aPartitionsOnlyReplicaWaitsLongerForACommandThatAnotherPartitionKeepsOpen() {
        VirtualPartitions cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(), new Tallies());
        cluster.crash(1);
        assertThat(cluster.call(new Add("0a", "1a"))).startsWith("Unknown");

        cluster.replica(0).drain();
        cluster.pass();
        assertThat(cluster.replica(0).drain()).isFalse();
        assertThat(cluster.replica(0).extendsDrain()).isTrue();

        cluster.pass();
        assertThat(cluster.replica(0).extendsDrain()).isFalse();
    }
}
