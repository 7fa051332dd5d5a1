package dev.rookery.benchmarks.schedulers;

import dev.rookery.internal.scheduling.Sharding;
import java.util.SplittableRandom;

/**
 * A steady stream of commands.
 *
 * @param blocks whether a command sleeps for its cost, and does not compute
 * @param keysPerShard with one, a shard is like a list of the paper: a write conflicts with all else in it
 * @param crossShardPercent the commands that also touch a key of another shard
 * @param hotShardPercent the commands that go to the first shard; the rest are spread over the others. With 0, all are
 *     spread over all.
 */
record SyntheticWorkload(
        double costMicros,
        boolean blocks,
        int writePercent,
        int shards,
        int keysPerShard,
        int crossShardPercent,
        int hotShardPercent) {
    /** A power of two. A run goes through the commands again and again. */
    static final int COMMANDS = 1 << 14;

    private static final int MANY = 1 << 14;

    /** Commands on many keys, which rarely conflict. */
    static SyntheticWorkload keys(double costMicros, int writePercent) {
        return new SyntheticWorkload(costMicros, false, writePercent, 2, MANY, 0, 0);
    }

    /** Commands on one key. */
    static SyntheticWorkload list(double costMicros, int writePercent) {
        return new SyntheticWorkload(costMicros, false, writePercent, 1, 1, 0, 0);
    }

    SyntheticWorkload blocking() {
        return new SyntheticWorkload(
                costMicros, true, writePercent, shards, keysPerShard, crossShardPercent, hotShardPercent);
    }

    SyntheticWorkload over(int count, int crossPercent, int hotPercent) {
        return new SyntheticWorkload(costMicros, blocks, writePercent, count, keysPerShard, crossPercent, hotPercent);
    }

    /** The same commands on every call. */
    SyntheticCommand[] commands(Work work) {
        SplittableRandom random = new SplittableRandom(1);
        int[][] keys = keysByShard();
        long rounds = blocks ? 0 : work.roundsFor(costMicros);
        long sleepNanos = blocks ? Math.round(1000 * costMicros) : 0;
        SyntheticCommand[] commands = new SyntheticCommand[COMMANDS];
        for (int i = 0; i < commands.length; i++) {
            int shard = pickShard(random);
            int key = keys[shard][random.nextInt(keysPerShard)];
            int otherKey = random.nextInt(100) < crossShardPercent
                    ? keys[(shard + random.nextInt(1, shards)) % shards][random.nextInt(keysPerShard)]
                    : key;
            boolean writes = random.nextInt(100) < writePercent;
            commands[i] = new SyntheticCommand(key, otherKey, writes, rounds, sleepNanos);
        }
        return commands;
    }

    private int pickShard(SplittableRandom random) {
        if (hotShardPercent == 0) {
            return random.nextInt(shards);
        }
        return random.nextInt(100) < hotShardPercent ? 0 : random.nextInt(1, shards);
    }

    private int[][] keysByShard() {
        int[][] keys = new int[shards][keysPerShard];
        int[] found = new int[shards];
        for (int key = 0, missing = shards * keysPerShard; missing > 0; key++) {
            int shard = Sharding.shardOf(SyntheticCommand.nameOf(key), shards);
            if (found[shard] < keysPerShard) {
                keys[shard][found[shard]++] = key;
                missing--;
            }
        }
        return keys;
    }
}
