package dev.rookery;

/**
 * Maps each key to one of {@link #SLOTS} slots. At first, slot {@code s} lives on partition
 * {@code s % partitions}. Slots move when partitions are added or removed, so keys with the same slot stay together,
 * unless dynamic placement moves single keys. The mapping must depend on the key alone, and never change for a key that is stored: a node whose oracle puts such a key elsewhere does not start. Many threads use it at once.
 */
@FunctionalInterface
public interface PartitioningOracle {
    /** Divides evenly among 1 to 10 partitions, and many larger counts. */
    int SLOTS = 5040;

    /** The key's slot. A number outside the range is taken modulo {@link #SLOTS}. */
    int slot(String key);

    /**
     * Whether every partition holds a copy of the key. Any partition can then read it, and a write involves all
     * partitions.
     */
    default boolean isEverywhere(String key) {
        return false;
    }

    /** Spreads keys evenly, by the same hash on every JVM. */
    static PartitioningOracle byHash() {
        return key -> (int) ((((key.hashCode() * 0x9E3779B97F4A7C15L) >>> 32) * SLOTS) >>> 32);
    }
}
