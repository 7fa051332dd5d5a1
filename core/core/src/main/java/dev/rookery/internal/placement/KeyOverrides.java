package dev.rookery.internal.placement;

import dev.rookery.PartitioningOracle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The key overrides: keys that live on another partition than their slot. Immutable. They are grouped by slot, so that
 * a placement change copies only the groups that it changes.
 */
final class KeyOverrides {
    static final KeyOverrides NONE =
            new KeyOverrides(Collections.nCopies(PartitioningOracle.SLOTS, Map.of()), new BitSet(), 0);

    private final List<Map<String, Integer>> bySlot;
    private final BitSet used;
    private final int size;

    private KeyOverrides(List<Map<String, Integer>> bySlot, BitSet used, int size) {
        this.bySlot = bySlot;
        this.used = used;
        this.size = size;
    }

    int size() {
        return size;
    }

    /** The slots that have overrides, in ascending order. */
    IntStream slots() {
        return used.stream();
    }

    /** Each key's partition, in an order that is the same on every JVM. */
    Map<String, Integer> in(int slot) {
        return bySlot.get(slot);
    }

    /**
     * A copy with these keys, grouped by slot, added or changed. In the given slots, overrides that point to the slot's
     * own partition are dropped.
     */
    KeyOverrides with(Map<Integer, Map<String, Integer>> changes, IntUnaryOperator partitionOfSlot) {
        List<Map<String, Integer>> next = new ArrayList<>(bySlot);
        BitSet nextUsed = (BitSet) used.clone();
        int nextSize = size;
        for (Map.Entry<Integer, Map<String, Integer>> change : changes.entrySet()) {
            int slot = change.getKey();
            int slotPartition = partitionOfSlot.applyAsInt(slot);
            Map<String, Integer> keys = new LinkedHashMap<>(in(slot));
            keys.putAll(change.getValue());
            keys.values().removeIf(partition -> partition == slotPartition);
            nextSize += keys.size() - in(slot).size();
            next.set(slot, keys.isEmpty() ? Map.of() : Collections.unmodifiableMap(keys));
            nextUsed.set(slot, !keys.isEmpty());
        }
        return new KeyOverrides(next, nextUsed, nextSize);
    }
}
