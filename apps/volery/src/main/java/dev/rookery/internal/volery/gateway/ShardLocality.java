package dev.rookery.internal.volery.gateway;

import dev.rookery.ClusterConfig;
import dev.rookery.PlacementKind;
import dev.rookery.internal.volery.tree.Shards;

/** Knows which shards share a partition. Once keys have moved this is a guess, so it may affect only performance. */
final class ShardLocality {
    private final long[] byPartition;
    private final boolean certain;
    private final boolean isResized;

    ShardLocality(ClusterConfig config) {
        byPartition = new long[config.initialPartitions()];
        isResized = config.partitionBound() != config.initialPartitions();
        certain = config.placement() == PlacementKind.STATIC && !isResized;
        for (int shard = 0; shard < Shards.COUNT; shard++) {
            byPartition[shard % byPartition.length] |= Shards.only(shard);
        }
    }

    /** All shards that share a partition with any of the given shards. */
    long colocatedWith(long shards) {
        long around = 0;
        for (long group : byPartition) {
            around |= (group & shards) == 0 ? 0 : group;
        }
        return around;
    }

    /** All shards that share a partition with the lowest of the given shards. */
    long colocatedWithLowest(long shards) {
        return colocatedWith(Long.lowestOneBit(shards));
    }

    /** Whether the settings say that no shard has moved. */
    boolean isStatic() {
        return certain;
    }

    /** As {@link #colocatedWithLowest}, but only that shard if the settings list added partitions. */
    long surelyColocatedWithLowest(long shards) {
        return isResized ? Long.lowestOneBit(shards) : colocatedWithLowest(shards);
    }

    boolean maySpanPartitions(long shards) {
        return !certain || (shards & ~colocatedWithLowest(shards)) != 0;
    }
}
