package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Execution;
import dev.rookery.PlacementKind;
import dev.rookery.partitioning.Tallies.Add;
import dev.rookery.partitioning.Tallies.Sum;
import org.junit.jupiter.api.Test;

/** A cluster starts with one partition, and two others wait to be added. The oracle throws for the key "new". */
class JoinTest {
    private final VirtualPartitions cluster = new VirtualPartitions(
            PlacementKind.STATIC, Execution.EXCHANGE, 1, new Tallies(), new Tallies(), new Tallies());

    @Test
    void aKeyThatTheOracleCannotPlaceIsRefusedWhileAnAddIsOpen() {
        cluster.crash(1);
        cluster.order(1, true);

        assertThat(cluster.replica(0).state().placement().isSole()).isTrue();
        assertThat(cluster.call(new Add("new"))).contains("oracle cannot place");
        cluster.call(new Add("0a"));

        // The refusal is in the log, so it stands under an oracle that knows the key.
        cluster.order(1, false);
        cluster.replay(0, Tallies.with("new", 0));
        assertThat(cluster.call(new Sum("new"))).isEqualTo("0");
        assertThat(cluster.call(new Sum("0a"))).isEqualTo("1");
    }

    @Test
    void theOnlyPartitionThatIsLeftStoresNoKeyThatTheOracleCannotPlace() {
        cluster.order(1, true);
        cluster.order(1, false);

        assertThat(cluster.call(new Tallies.AddAny("new"))).contains("BrokenRuleException", "Oracle.slot");
        assertThat(cluster.replica(0).state().store().reader().has("new")).isFalse();
    }

    @Test
    void aPartitionIsAddedByAMemberThatJoinedAfterItsOwnStart() {
        cluster.call(new Add("0a", "1a"));
        cluster.order(1, true);
        cluster.order(0, false);
        cluster.order(2, true);

        assertThat(cluster.replica(2).state().placement().layout().stream()).containsExactly(1, 2);
        assertThat(cluster.replica(2).state().placement().orders()).isEmpty();
        assertThat(cluster.call(new Sum("1a"))).isEqualTo("1");
    }
}
