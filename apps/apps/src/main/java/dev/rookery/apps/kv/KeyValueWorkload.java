package dev.rookery.apps.kv;

import dev.rookery.Command;
import dev.rookery.apps.Mix;
import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import dev.rookery.testkit.Workload;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** Gets and puts of random keys. A command on several shards takes one key in each. Its users ignore results. */
public final class KeyValueWorkload implements Workload {
    private static final int SET_UP_BYTES_PER_COMMAND = 256 << 10;

    private final Mix mix;
    private final int users;
    private final int valueBytes;
    private final List<List<String>> keysByShard = new ArrayList<>();

    public KeyValueWorkload(Mix mix, int users, int keysPerShard, int valueBytes) {
        Require.that(users >= 1 && keysPerShard >= 1, "The workload needs a user, and a key in each shard.");
        Require.that(valueBytes >= 0, "A value's size must not be negative.");
        this.mix = mix;
        this.users = users;
        this.valueBytes = valueBytes;
        for (int shard = 0; shard < mix.shards(); shard++) {
            keysByShard.add(new ArrayList<>());
        }
        long missing = (long) keysPerShard * mix.shards();
        for (long number = 0; missing > 0; number++) {
            String key = "k" + number;
            List<String> keys = keysByShard.get(RandomKeys.shard(key, mix.shards()));
            if (keys.size() < keysPerShard) {
                keys.add(key);
                missing--;
            }
        }
    }

    @Override
    public List<Command<?>> setUp() {
        int keysPerCommand = Math.max(1, SET_UP_BYTES_PER_COMMAND / (valueBytes + 32));
        RandomGenerator random = RandomKeys.random(0, 0);
        List<Command<?>> commands = new ArrayList<>();
        for (List<String> keys : keysByShard) {
            for (int from = 0; from < keys.size(); from += keysPerCommand) {
                commands.add(putAll(keys.subList(from, Math.min(keys.size(), from + keysPerCommand)), random));
            }
        }
        return commands;
    }

    @Override
    public int users() {
        return users;
    }

    @Override
    public User user(int index, long seed) {
        RandomGenerator random = RandomKeys.random(seed, Objects.checkIndex(index, users));
        return () -> {
            boolean writes = mix.nextWrites(random);
            List<Integer> shards = mix.nextShards(random);
            if (shards.size() == 1) {
                String key = RandomKeys.oneOf(keysByShard.get(shards.get(0)), random);
                return writes ? new KeyValueStore.Put(key, value(random)) : new KeyValueStore.Get(key);
            }
            List<String> keys = shards.stream()
                    .map(shard -> RandomKeys.oneOf(keysByShard.get(shard), random))
                    .toList();
            return writes ? putAll(keys, random) : new KeyValueStore.MultiGet(keys);
        };
    }

    private KeyValueStore.MultiPut putAll(List<String> keys, RandomGenerator random) {
        SortedMap<String, String> entries = new TreeMap<>();
        keys.forEach(key -> entries.put(key, value(random)));
        return new KeyValueStore.MultiPut(entries);
    }

    private String value(RandomGenerator random) {
        byte[] letters = new byte[valueBytes];
        random.nextBytes(letters);
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (byte) ('a' + (letters[i] & 15));
        }
        return new String(letters, StandardCharsets.ISO_8859_1);
    }
}
