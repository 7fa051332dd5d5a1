package dev.rookery.internal.placement;

import dev.rookery.Execution;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.scheduling.Footprint;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Routes commands to partitions, by the actual placement or by what a client has learned of it. Its methods pass on any
 * exception from the service's oracle.
 */
public abstract class RoutingTable {
    /** The owner of a key that every partition holds. */
    public static final int EVERYWHERE = -2;

    /** The partition that holds the key, or {@link #EVERYWHERE}. */
    public abstract int owner(String key);

    /**
     * The partition that is responsible for a key when exactly one must act: the key's owner, or its slot's partition
     * if the key is placed everywhere.
     */
    public abstract int responsiblePartition(String key);

    public abstract PartitionSet layout();

    /**
     * Whether a command may skip the log. With several partitions it must read only one key. A read of two keys can see
     * one command and miss another, which orders those two commands, and only a logged read makes the second wait for
     * the first to settle.  A partition that joins or retires is ordered with all commands of the only other one.
     */
    public final boolean maySkipLog(Footprint footprint) {
        return footprint.isReadOnly()
                && ((!footprint.coversEverything() && footprint.keyCount() == 1) || layout().size() == 1);
    }

    /** The partitions that must run a command. Empty if any single partition can run it. */
    public final BitSet destinations(Footprint footprint) {
        BitSet destinations = footprint.coversEverything() ? layout().members() : new BitSet();
        for (int i = 0; i < footprint.keyCount(); i++) {
            int owner = owner(footprint.key(i));
            if (owner != EVERYWHERE) {
                destinations.set(owner);
            } else if (footprint.writesKey(i)) {
                destinations.or(layout().members());
            }
        }
        return destinations;
    }

    /**
     * Which keys a command's handler gets as soon as it needs them. An exclusive command gets all that add no
     * destination, for writing too unless it only reads. Any other command gets none.
     */
    public final Predicate<Footprint> reachOf(Envelope command) {
        if (!command.isExclusive()) {
            return more -> false;
        }
        BitSet held = destinations(command.footprint());
        return more -> {
            BitSet added = destinations(more);
            added.andNot(held);
            return added.isEmpty() && (more.isReadOnly() || !command.footprint().isReadOnly());
        };
    }

    /** Whether the partition is the only one that must run a command. */
    public final boolean isOnlyDestination(int partition, Footprint footprint) {
        BitSet destinations = destinations(footprint);
        return destinations.get(partition) && destinations.cardinality() == 1;
    }

    /** Where a client sends a command. For an exchange any destination would do, and this choice spreads the load. */
    public final int coordinator(Footprint footprint, Execution execution) {
        if (execution == Execution.BORROW && footprint.keyCount() > 1) {
            Optional<Map.Entry<Integer, Integer>> most =
                    entriesByPartition(footprint).entrySet().stream().max(Map.Entry.comparingByValue());
            if (most.isPresent()) {
                return most.get().getKey();
            }
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            int owner = owner(footprint.key(i));
            if (owner != EVERYWHERE) {
                return owner;
            }
        }
        return footprint.keyCount() == 0 ? layout().first() : responsiblePartition(footprint.key(0));
    }

    /** Whether no partition has more of a footprint's entries than this one. */
    public final boolean hasMost(int partition, Footprint footprint) {
        Map<Integer, Integer> holdings = entriesByPartition(footprint);
        int own = holdings.getOrDefault(partition, 0);
        return holdings.values().stream().allMatch(count -> count <= own);
    }

    private Map<Integer, Integer> entriesByPartition(Footprint footprint) {
        Map<Integer, Integer> holdings = new LinkedHashMap<>();
        footprint.entries().forEach(entry -> holdings.merge(owner(entry.key()), 1, Integer::sum));
        holdings.remove(EVERYWHERE);
        return holdings;
    }
}
