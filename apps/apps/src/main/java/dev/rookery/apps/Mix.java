package dev.rookery.apps;

import dev.rookery.PartitioningOracle;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * How commands spread over shards, with the parameters of "Exploiting Concurrency in Sharded Parallel State Machine
 * Replication" (sections 6.5 and 6.6). A workload puts shard {@code s} on partition {@code s % partitions}, provided
 * that the number of shards is a multiple of the number of partitions.
 *
 * @param writePercent the share of commands that write
 * @param globalPercent the share of commands on several shards; a tenth of those take all shards, the others two
 * @param hotPercent the share of single-shard commands that go to shard 0, or 0 to spread them evenly
 */
public record Mix(int shards, int writePercent, int globalPercent, int hotPercent) {
    public Mix {
        if (shards < 1 || shards > PartitioningOracle.SLOTS) {
            throw new IllegalArgumentException(
                    "A workload has 1 to " + PartitioningOracle.SLOTS + " shards, not " + shards + ".");
        }
        for (int percent : new int[] {writePercent, globalPercent, hotPercent}) {
            if (percent < 0 || percent > 100) {
                throw new IllegalArgumentException("A share must be between 0 and 100 percent, not " + percent + ".");
            }
        }
    }

    /** The paper's heaviest mix: 10% writes, 5% on several shards, no skew. */
    public static Mix of(int shards) {
        return new Mix(shards, 10, 5, 0);
    }

    /** Draws whether the next command writes. */
    public boolean nextWrites(RandomGenerator random) {
        return random.nextInt(100) < writePercent;
    }

    /** Draws the distinct shards of the next command. */
    public List<Integer> nextShards(RandomGenerator random) {
        if (shards == 1) {
            return List.of(0);
        }
        if (random.nextInt(100) < globalPercent) {
            if (random.nextInt(10) == 0) {
                return IntStream.range(0, shards).boxed().toList();
            }
            int first = random.nextInt(shards);
            return List.of(first, (first + random.nextInt(1, shards)) % shards);
        }
        if (hotPercent == 0) {
            return List.of(random.nextInt(shards));
        }
        return List.of(random.nextInt(100) < hotPercent ? 0 : random.nextInt(1, shards));
    }
}
