package dev.rookery.internal.apps;

import dev.rookery.PartitioningOracle;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Random numbers and key helpers for workloads. */
public final class RandomKeys {
    private RandomKeys() {}

    /** One user's random numbers. Mixing the seed first keeps neighbouring seeds from sharing users. */
    public static RandomGenerator random(long seed, int user) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + user);
    }

    /** The shard of a key that is placed by hash. */
    public static int shard(String key, int shards) {
        return PartitioningOracle.byHash().slot(key) % shards;
    }

    public static <T> T oneOf(List<T> choices, RandomGenerator random) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** The numbers from 0 up to {@code size}, shuffled. */
    public static int[] permutation(int size, RandomGenerator random) {
        int[] shuffled = new int[size];
        for (int next = 0; next < size; next++) {
            int index = random.nextInt(next + 1);
            shuffled[next] = shuffled[index];
            shuffled[index] = next;
        }
        return shuffled;
    }
}
