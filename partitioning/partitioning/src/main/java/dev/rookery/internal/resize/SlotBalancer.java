package dev.rookery.internal.resize;

import dev.rookery.PartitioningOracle;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.placement.Placement;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Finds the fewest moves of slots that give the partitions which stay equal shares. Many oracles use only the lowest
 * slots, such as one for each warehouse, so it also spreads every range from slot 0 on about evenly.
 */
final class SlotBalancer {
    private SlotBalancer() {}

    /** The target of each slot that must move. The stuck slots neither move nor count. */
    static SortedMap<Integer, Integer> moves(Placement placement, Set<Integer> stuck) {
        List<Integer> staying = placement.staying();
        int[] slots = IntStream.range(0, PartitioningOracle.SLOTS)
                .filter(slot -> !stuck.contains(slot))
                .toArray();
        int[] surplus = surplusOf(placement, slots, staying);
        int[] left = countsOf(placement, slots);
        // How many of the slots so far each partition will have.
        int[] kept = new int[SizeLimits.MAX_PARTITIONS];
        SortedMap<Integer, Integer> moves = new TreeMap<>();
        for (int slot : slots) {
            int owner = placement.partitionOfSlot(slot);
            int target = owner;
            if (surplus[owner] > 0) {
                int neediest = Collections.min(
                        staying.stream()
                                .filter(partition -> surplus[partition] < 0)
                                .toList(),
                        Comparator.comparingInt(partition -> kept[partition]));
                target = kept[owner] > kept[neediest] || surplus[owner] == left[owner] ? neediest : owner;
            }
            left[owner]--;
            kept[target]++;
            if (target != owner) {
                moves.put(slot, target);
                surplus[owner]--;
                surplus[target]++;
            }
        }
        return moves;
    }

    /** How many slots each partition has beyond its share. Those that have most keep the slots that do not divide. */
    private static int[] surplusOf(Placement placement, int[] slots, List<Integer> staying) {
        int[] surplus = countsOf(placement, slots);
        List<Integer> mostFirst = staying.stream()
                .sorted(Comparator.comparingInt(partition -> -surplus[partition]))
                .toList();
        for (int rank = 0; rank < mostFirst.size(); rank++) {
            surplus[mostFirst.get(rank)] -=
                    slots.length / staying.size() + (rank < slots.length % staying.size() ? 1 : 0);
        }
        return surplus;
    }

    private static int[] countsOf(Placement placement, int[] slots) {
        int[] counts = new int[SizeLimits.MAX_PARTITIONS];
        for (int slot : slots) {
            counts[placement.partitionOfSlot(slot)]++;
        }
        return counts;
    }
}
