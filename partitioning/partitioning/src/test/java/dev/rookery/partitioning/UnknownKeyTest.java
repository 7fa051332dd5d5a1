package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.PlacementKind;
import dev.rookery.internal.oracle.Plans;
import dev.rookery.internal.placement.OracleAdminCommands;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.partitioning.Tallies.Add;
import dev.rookery.partitioning.Tallies.AddLater;
import dev.rookery.partitioning.Tallies.Sum;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A node meets the key "new", which it does not store, and for which its oracle throws. */
class UnknownKeyTest {
    private VirtualPartitions cluster = new VirtualPartitions(PlacementKind.DYNAMIC, knowing(), knowing());

    @Test
    void aSubscriberFollowsTheKeyWhenItsSlotMoves() {
        cluster.subscribe("new");
        cluster.load(0, new Tallies());

        cluster.change(PlacementChange.Move.ofSlots(new TreeMap<>(Map.of(0, 1))));

        assertThat(cluster.replica(1).state().sessions().subscriptions().keys()).containsExactly("new");
    }

    @Test
    void aSnapshotKeepsTheKeysOverride() {
        moveTheKey();

        cluster.load(0, new Tallies());
        cluster.startOracle(knowing());
        cluster.load(0, knowing());

        assertThat(placement().owner("new")).isOne();
        assertThat(cluster.call(new Sum("new"))).isEqualTo("1");
    }

    @Test
    void theLocationOracleSkipsTheKeyInAPlan() {
        cluster.call(new Add("new", "0a"));
        cluster.startOracle(new Tallies());

        cluster.callOracle(Plans.first(List.of("new", "0a"), 1));

        assertThat(placement().overrides()).containsExactly(Map.entry("0a", 1));
    }

    @Test
    void thePolicyPlansWithoutTheKey() {
        cluster.startOracle(new Tallies());
        cluster.call(new Add("new", "0a"));

        cluster.callOracle(new OracleAdminCommands.Repartition(1));

        assertThat(placement().overrides()).containsExactly(Map.entry("0a", 1));
    }

    @Test
    void theLocationOracleIgnoresAReportThatTheKeyIsEmpty() {
        moveTheKey();
        cluster.call(new Tallies.Remove("new"));

        cluster.startOracle(new Tallies());
        assertThat(placement().hasOverride("new")).isTrue();

        cluster.startOracle(knowing());
        assertThat(placement().hasOverride("new")).isFalse();
    }

    @Test
    void aPartitionWithTheKeysOverrideLeavesOnceTheFirstPartitionKnowsIt() {
        moveTheKey();
        cluster.load(0, new Tallies());
        cluster.change(new PlacementChange.Open(
                new ResizeOrder(1, false, cluster.replica(0).context().config().nodes(1))));
        assertThat(placement().partitionOfSlot(1)).isZero();
        assertThat(placement().layout().has(1)).isTrue();

        cluster.load(0, knowing());

        assertThat(placement().layout().has(1)).isFalse();
        assertThat(cluster.call(new Sum("new"))).isEqualTo("1");
    }

    @Test
    void aTimerWhoseCommandHasTheKeyWaitsForABuildThatKnowsIt() {
        cluster = new VirtualPartitions(PlacementKind.STATIC, knowing(), knowing());
        cluster.stallAfterNextCommand(0);
        cluster.call(new AddLater("0a", "new"));

        cluster.load(0, new Tallies());
        assertThat(cluster.call(new Sum("0a"))).isEqualTo("0");

        cluster.load(0, knowing());
        assertThat(cluster.call(new Sum("new"))).isEqualTo("1");
    }

    private void moveTheKey() {
        cluster.call(new Add("new"));
        cluster.change(PlacementChange.Move.ofKeys(new TreeMap<>(Map.of("new", 1))));
        // This replica's log has moved the key, and its snapshot does not store it.
        cluster.load(0, knowing());
    }

    private Placement placement() {
        return cluster.replica(0).state().placement();
    }

    private static Tallies knowing() {
        return Tallies.with("new", 0);
    }
}
