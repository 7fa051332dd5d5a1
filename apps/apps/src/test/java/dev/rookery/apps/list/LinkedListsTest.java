package dev.rookery.apps.list;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.apps.Mix;
import dev.rookery.apps.TwoPartitions;
import dev.rookery.apps.list.LinkedLists.Add;
import dev.rookery.apps.list.LinkedLists.Contains;
import dev.rookery.apps.list.LinkedLists.Entries;
import dev.rookery.apps.list.LinkedLists.Fill;
import dev.rookery.testkit.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LinkedListsTest {
    @RegisterExtension
    static final TwoPartitions lists = new TwoPartitions(LinkedLists::new);

    @Test
    void aListHoldsEachValueOnceInTheOrderOfAdding() {
        assertThat(lists.call(new Contains(List.of(0), 5))).isFalse();
        assertThat(lists.call(new Add(List.of(0), 5))).isTrue();
        assertThat(lists.call(new Add(List.of(0, 0), -3))).isTrue();
        assertThat(lists.call(new Add(List.of(0), 5))).isFalse();
        assertThat(lists.call(new Entries(0, 10))).containsExactly(5, -3);
    }

    @Test
    void aCommandOnManyShardsReachesEachPartition() {
        lists.call(new Fill(2, 3));
        assertThat(lists.call(new Contains(List.of(2, 3), 1))).isFalse();
        assertThat(lists.call(new Add(List.of(2, 3), 1))).isTrue();
        assertThat(lists.call(new Contains(List.of(2, 3), 1))).isTrue();
        assertThat(lists.call(new Entries(2, 10))).containsExactly(0, 1, 2);
        assertThat(lists.call(new Entries(3, 10))).containsExactly(1);
    }

    @Test
    void anAddThatMeetsAFullListIsUndoneInTheOthers() {
        lists.call(new Fill(4, 2));
        lists.call(new Fill(5, IntList.MAX_SIZE));
        lists.refuses(new Add(List.of(4, 5), -1), "The list is full");

        lists.call(new Add(List.of(4), 9));
        assertThat(lists.call(new Entries(4, 10))).containsExactly(0, 1, 9);
    }

    @Test
    void aShardsNumberIsItsSlot() {
        PartitioningOracle oracle = new LinkedLists().oracle();
        for (int shard : new int[] {0, 1, 42, 5039, 5040, Integer.MAX_VALUE}) {
            assertThat(oracle.slot(new Fill(shard, 0).footprint().key(0))).isEqualTo(shard % PartitioningOracle.SLOTS);
        }
    }

    @Test
    void theWorkloadsCheckNoticesALostEntryAndADoubleOne() {
        ListWorkload workload = new ListWorkload(Mix.of(1), 1, 2, 4);
        assertThatThrownBy(() -> workload.check(always(List.of(0, 3)))).hasMessageContaining("lost entries");
        assertThatThrownBy(() -> workload.check(always(List.of(0, 1, 3, 3)))).hasMessageContaining("a value twice");
    }

    private static Workload.Caller always(List<Integer> entries) {
        return new Workload.Caller() {
            @Override
            @SuppressWarnings("unchecked") // The check asks for nothing but entries.
            public <R> R call(Command<R> command) {
                return (R) entries;
            }
        };
    }
}
