package dev.rookery.internal.resize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.ResizeOrder;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotBalancerTest {
    private Placement placement = Placement.initial(
            PartitioningOracle.byHash(),
            ClusterConfig.builder()
                    .nodes(List.of(new Node(0, 0, "localhost", 1, 2)))
                    .build());

    @Test
    void theSecondPartitionGetsTheSlotsThatItWouldHaveHadFromTheStart() {
        placement = placement.after(new PlacementChange.Join(1, List.of()));

        assertThat(SlotBalancer.moves(placement, Set.of()).keySet())
                .containsExactlyElementsOf(IntStream.range(0, PartitioningOracle.SLOTS)
                        .filter(slot -> slot % 2 == 1)
                        .boxed()
                        .toList());
    }

    @Test
    void onlyTheSlotsOfAPartitionThatComesOrGoesMoveAndTheLowestAreSpreadToo() {
        for (int added = 1; added < 12; added++) {
            placement = placement.after(new PlacementChange.Join(added, List.of()));
            assertThat(balance().values()).containsOnly(added);
        }
        for (int removed : new int[] {4, 0, 11, 7}) {
            placement = placement.after(new PlacementChange.Open(new ResizeOrder(removed, false, List.of())));
            Placement before = placement;
            assertThat(balance().keySet()).allMatch(slot -> before.partitionOfSlot(slot) == removed);
        }
    }

    @Test
    void aPlanThatIsPartlyCarriedOutGoesOnWithTheSameSlots() {
        placement =
                placement.after(new PlacementChange.Join(1, List.of())).after(new PlacementChange.Join(2, List.of()));
        SortedMap<Integer, Integer> plan = SlotBalancer.moves(placement, Set.of(1));
        placement = placement.after(PlacementChange.Move.ofSlots(plan.headMap(700)));

        assertThat(plan).doesNotContainKey(1);
        assertThat(SlotBalancer.moves(placement, Set.of(1)).keySet())
                .isEqualTo(plan.tailMap(700).keySet());
    }

    private SortedMap<Integer, Integer> balance() {
        SortedMap<Integer, Integer> moves = SlotBalancer.moves(placement, Set.of());
        placement = placement.after(PlacementChange.Move.ofSlots(moves));
        assertThat(SlotBalancer.moves(placement, Set.of())).isEmpty();
        List<Integer> staying = placement.staying();
        for (int partition : staying) {
            assertThat(count(partition, PartitioningOracle.SLOTS) - PartitioningOracle.SLOTS / staying.size())
                    .isBetween(0, 1);
            assertThat(count(partition, 64) - 64 / staying.size()).isBetween(-3, 3);
        }
        return moves;
    }

    private int count(int partition, int lowestSlots) {
        return (int) IntStream.range(0, lowestSlots)
                .filter(slot -> placement.partitionOfSlot(slot) == partition)
                .count();
    }
}
