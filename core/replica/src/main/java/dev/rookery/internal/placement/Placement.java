package dev.rookery.internal.placement;

import dev.rookery.PartitioningOracle;
import dev.rookery.scheduling.Footprint;
import java.util.BitSet;

/** Maps keys to slots by the service's oracle, and slots to partitions in turn. Thread-safe. */
public record Placement(PartitioningOracle oracle, int partitions) {
    /** The owner of a key that every partition holds. */
    public static final int EVERYWHERE = -1;

    public int owner(String key) {
        return oracle.isEverywhere(key) ? EVERYWHERE : bySlot(key);
    }

    public boolean holds(int partition, String key) {
        int owner = owner(key);
        return owner == partition || owner == EVERYWHERE;
    }

    /** The one partition that acts for a key where only one must: its owner, or any fixed one if all hold it. */
    public int bySlot(String key) {
        return partitions == 1 ? 0 : Math.floorMod(oracle.slot(key), PartitioningOracle.SLOTS) % partitions;
    }

    /** Where a client sends a command. Any of its destinations would do; this choice spreads the load. */
    public int coordinator(Footprint footprint) {
        for (int i = 0; i < footprint.keyCount(); i++) {
            int owner = owner(footprint.key(i));
            if (owner != EVERYWHERE) {
                return owner;
            }
        }
        return footprint.keyCount() == 0 ? 0 : bySlot(footprint.key(0));
    }

    /** The partitions that must run a command. None if any one can. */
    public BitSet destinations(Footprint footprint) {
        BitSet destinations = new BitSet(partitions);
        if (footprint.coversEverything()) {
            destinations.set(0, partitions);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            int owner = owner(footprint.key(i));
            if (owner != EVERYWHERE) {
                destinations.set(owner);
            } else if (footprint.writesKey(i)) {
                destinations.set(0, partitions);
            }
        }
        return destinations;
    }

    /**
     * Whether a command may skip the log. With several partitions it must read one key: a read of two can see one command
     * and miss another, which puts them in an order, and only a read in the log makes the second wait for the first to
     * settle.
     */
    public boolean maySkipLog(Footprint footprint) {
        return footprint.isReadOnly()
                && (partitions == 1 || (!footprint.coversEverything() && footprint.keyCount() == 1));
    }

    /** Why a command is refused for which the oracle threw. */
    public static String failure(RuntimeException thrown) {
        return "The service's oracle cannot place a key of the command: " + thrown;
    }
}
