package dev.rookery.internal.scheduling;

/** Hashes keys to shards. Replicas need not agree on the mapping, since it never changes an outcome. */
public final class Sharding {
    private Sharding() {}

    public static int shardOf(String key, int shards) {
        return shardOfHash(key.hashCode(), shards);
    }

    public static int shardOfHash(int hashCode, int shards) {
        // Similar keys have similar hash codes. Multiplying by the golden ratio scatters them into the high bits.
        return (int) ((Integer.toUnsignedLong(hashCode * 0x9E3779B9) * shards) >>> Integer.SIZE);
    }
}
