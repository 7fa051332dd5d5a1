package dev.rookery.benchmarks.schedulers;

import dev.rookery.internal.scheduling.Sharding;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One case of the comparison.
 *
 * @param keysPerShard with one, a shard is like a list of the paper: a write conflicts with all else in it
 * @param crossShardPercent the commands that also touch a key of another shard
 * @param hotShardPercent the commands that go to the first shard; the rest are spread over the others. With 0, all are
 *     spread over all.
 * @param capacity the most pending commands, for every subject but {@code late-paper}
 */
record Workload(
        String name,
        int costMicros,
        int writePercent,
        int shards,
        int keysPerShard,
        int crossShardPercent,
        int hotShardPercent,
        int capacity) {
    /** A power of two. A run goes through the commands again and again. */
    static final int COMMANDS = 1 << 14;

    private static final int MANY = 1 << 14;
    private static final int DEFAULT_CAPACITY = 16_384;

    static final List<Workload> CASES = List.of(
            new Workload("empty", 0, 10, 2, MANY, 0, 0),
            new Workload("empty-reads", 0, 0, 2, MANY, 0, 0),
            new Workload("empty-writes", 0, 100, 2, MANY, 0, 0),
            new Workload("empty-capacity-150", 0, 10, 2, MANY, 0, 0, Subject.PAPER_ENTRIES),
            new Workload("1us", 1, 10, 2, MANY, 0, 0),
            new Workload("10us", 10, 10, 2, MANY, 0, 0),
            new Workload("50us-independent", 50, 0, 2, MANY, 0, 0),
            new Workload("list-writes-0", 5, 0, 1, 1, 0, 0),
            new Workload("list-writes-10", 5, 10, 1, 1, 0, 0),
            new Workload("list-writes-50", 5, 50, 1, 1, 0, 0),
            new Workload("lists-2-shards", 5, 10, 2, 1, 5, 0),
            new Workload("lists-4-shards", 5, 10, 4, 1, 5, 0),
            new Workload("lists-8-shards", 5, 10, 8, 1, 5, 0),
            new Workload("lists-skew-50", 5, 10, 4, 1, 5, 50),
            new Workload("keys-skew-90", 5, 10, 4, MANY, 5, 90));

    Workload(
            String name,
            int costMicros,
            int writePercent,
            int shards,
            int keysPerShard,
            int crossShardPercent,
            int hotShardPercent) {
        this(
                name,
                costMicros,
                writePercent,
                shards,
                keysPerShard,
                crossShardPercent,
                hotShardPercent,
                DEFAULT_CAPACITY);
    }

    static Workload named(String name) {
        return CASES.stream()
                .filter(workload -> workload.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no case " + name));
    }

    /** The same commands on every call. */
    SyntheticCommand[] commands(Work work) {
        SplittableRandom random = new SplittableRandom(1);
        int[][] keys = keysByShard();
        SyntheticCommand[] commands = new SyntheticCommand[COMMANDS];
        for (int i = 0; i < commands.length; i++) {
            int shard = pickShard(random);
            int key = keys[shard][random.nextInt(keysPerShard)];
            int otherKey = random.nextInt(100) < crossShardPercent
                    ? keys[(shard + random.nextInt(1, shards)) % shards][random.nextInt(keysPerShard)]
                    : key;
            boolean writes = random.nextInt(100) < writePercent;
            commands[i] = new SyntheticCommand(key, otherKey, writes, work.roundsFor(costMicros));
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
