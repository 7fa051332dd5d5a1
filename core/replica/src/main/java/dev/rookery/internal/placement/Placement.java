package dev.rookery.internal.placement;

import dev.rookery.PartitioningOracle;
import dev.rookery.scheduling.Footprint;
import java.util.BitSet;

/** Maps keys to slots by the service's oracle, and slots to partitions in turn. Thread-safe. */
public record Placement(PartitioningOracle oracle, int partitions) {
    public int owner(String key) {
        return partitions == 1 ? 0 : Math.floorMod(oracle.slot(key), PartitioningOracle.SLOTS) % partitions;
    }

    /** Where a client sends a command: any of its destinations would do. */
    public int coordinator(Footprint footprint) {
        return footprint.keyCount() == 0 ? 0 : owner(footprint.key(0));
    }

    /** The partitions that hold its keys. None for a command without keys, which can run anywhere. */
    public BitSet destinations(Footprint footprint) {
        BitSet destinations = new BitSet(partitions);
        if (footprint.coversEverything()) {
            destinations.set(0, partitions);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            destinations.set(owner(footprint.key(i)));
        }
        return destinations;
    }
}
