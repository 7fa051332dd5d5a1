package dev.rookery;

import java.util.List;
import java.util.Map;

/**
 * Decides where keys go under {@linkplain PlacementKind#DYNAMIC dynamic placement}. It runs in the background on one
 * replica of the location oracle, and the other replicas adopt its result, so it need not be deterministic. If it
 * throws, nothing moves.
 */
@FunctionalInterface
public interface PlacementPolicy {
    /**
     * The new partition of each key that should move, the most urgent first. An entry is ignored if its key holds
     * nothing, is placed everywhere or has over 256 characters, or if its partition is not among
     * {@link Usage#partitions()}.
     */
    Map<String, Integer> plan(Usage usage);

    /** The recent commands of a cluster, and where their keys are. */
    interface Usage {
        /** The partitions that can take keys, in ascending order. */
        List<Integer> partitions();

        /** Where a key is now. */
        int partitionOf(String key);

        /** A sample of the commands, the newest first. Keys that are placed everywhere are left out. */
        List<Use> uses();

        /**
         * The default plan: it cuts the graph of keys that are used together, and is empty if that gains too little.
         */
        Map<String, Integer> graphCut();
    }

    /**
     * Keys that commands used together.
     *
     * @param weight roughly how many commands used these keys; older commands count less
     */
    record Use(List<String> keys, double weight) {
        public Use {
            keys = List.copyOf(keys);
        }
    }
}
