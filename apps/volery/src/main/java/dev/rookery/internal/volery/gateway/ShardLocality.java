package dev.rookery.internal.volery.gateway;

import dev.rookery.ClusterConfig;
import dev.rookery.PlacementKind;
import dev.rookery.internal.volery.tree.Shards;

/** Which shards share a partition. Under dynamic placement that is a guess, so only speed may depend on it. */
final class ShardLocality {
    private final long[] byPartition;
    private final boolean certain;

    ShardLocality(ClusterConfig config) {
        byPartition = new long[config.initialPartitions()];
        certain = config.placement() == PlacementKind.STATIC;
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            byPartition[shard % byPartition.length] |= Shards.only(shard);
        }
    }

    /** All the shards on the partitions of these. */
    long around(long shards) {
        long around = 0;
        for (long group : byPartition) {
            around |= (group & shards) == 0 ? 0 : group;
        }
        return around;
    }

    /** All the shards on the partition of the lowest of these. */
    long aroundFirst(long shards) {
        return around(Long.lowestOneBit(shards));
    }

    boolean mayCross(long shards) {
        return !certain || (shards & ~aroundFirst(shards)) != 0;
    }
}
