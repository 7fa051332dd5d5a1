package dev.rookery.internal.scheduling;

/** Spreads keys over shards. Replicas need not agree on it, since it never changes an outcome. */
public final class Sharding {
    private Sharding() {}

    public static int shardOf(String key, int shards) {
        // Similar keys have similar hash codes. Multiplying by the golden ratio scatters them into the high bits.
        return (int) ((Integer.toUnsignedLong(key.hashCode() * 0x9E3779B9) * shards) >>> Integer.SIZE);
    }
}
