package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.PlacementKind;
import dev.rookery.partitioning.Tallies.Add;
import org.junit.jupiter.api.Test;

class UnloggedValuesTest {
    @Test
    void aLeaderThatHasACommandsDigestFromASnapshotLogsTheValuesThatTheCommandUsed() {
        VirtualPartitions cluster = new VirtualPartitions(PlacementKind.STATIC, new Tallies(), new Tallies());
        cluster.stallAfterNextCommand(1);
        assertThat(cluster.call(new Add("0a", "1a"))).isEqualTo("null");
        // The sender of the values cannot send them again.
        cluster.crash(0);

        cluster.load(1, new Tallies());
        cluster.replay(1, new Tallies());

        assertThat(cluster.replica(1).divergence().whyUnconfirmed()).isNull();
        assertThat(cluster.replica(1).state().store().reader().has("1a")).isTrue();
    }
}
