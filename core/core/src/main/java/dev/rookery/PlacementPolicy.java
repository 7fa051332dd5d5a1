package dev.rookery;

import java.util.List;
import java.util.Map;

/**
 * Decides where keys go under {@linkplain PlacementKind#DYNAMIC dynamic placement}. It runs in the background on one replica of
 * the location oracle, and the others take its result, so it need not be deterministic. If it throws, nothing moves.
 */
@FunctionalInterface
public interface PlacementPolicy {
    /**
     * The partition for each key that is to move, the most urgent first. Passed over are keys that hold nothing, are placed
     * everywhere or have over 256 characters, and partitions that are not among {@link Usage#partitions()}.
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

        /** The default plan: it cuts the graph of keys that are used together, and is empty if that gains too little. */
        Map<String, Integer> graphCut();
    }

    /**
     * Keys that commands used together.
     *
     * @param weight about how many commands did, with older ones counting less
     */
    record Use(List<String> keys, double weight) {
        public Use {
            keys = List.copyOf(keys);
        }
    }
}
