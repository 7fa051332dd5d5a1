package dev.rookery.apps.list;

import dev.rookery.Command;
import dev.rookery.apps.Mix;
import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import dev.rookery.testkit.Workload;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Looks up and adds random values. Its users ignore results.
 *
 * @param size the entries of each list at the start, which set a command's cost; the paper has 1,000 and 10,000
 * @param values how many values are drawn from; the paper has {@code size}, so that its lists never grow
 */
public record ListWorkload(Mix mix, int users, int size, int values) implements Workload {
    public ListWorkload {
        Require.that(users >= 1, "The workload needs a user.");
        Require.that(
                size >= 0 && values >= Math.max(1, size) && values <= IntList.MAX_SIZE,
                "The values must number at least 1, at least the size of a list, and at most " + IntList.MAX_SIZE
                        + ".");
    }

    @Override
    public List<Command<?>> setUp() {
        return IntStream.range(0, mix.shards())
                .<Command<?>>mapToObj(shard -> new LinkedLists.Fill(shard, size))
                .toList();
    }

    @Override
    public User user(int index, long seed) {
        RandomGenerator random = RandomKeys.random(seed, Objects.checkIndex(index, users));
        return () -> mix.nextWrites(random)
                ? new LinkedLists.Add(mix.nextShards(random), random.nextInt(values))
                : new LinkedLists.Contains(mix.nextShards(random), random.nextInt(values));
    }

    /** Each list starts with what it was filled with, and holds no value twice. */
    @Override
    public void check(Caller service) {
        List<Integer> filled = IntStream.range(0, size).boxed().toList();
        for (int shard = 0; shard < mix.shards(); shard++) {
            // The limit keeps the result of the longest list within what a reply can carry.
            List<Integer> entries = service.call(new LinkedLists.Entries(shard, IntList.MAX_SIZE / 2));
            int compared = Math.min(size, IntList.MAX_SIZE / 2);
            if (entries.size() < compared || !entries.subList(0, compared).equals(filled.subList(0, compared))) {
                throw new IllegalStateException("The list of shard " + shard + " has lost entries.");
            }
            if (new HashSet<>(entries).size() < entries.size()) {
                throw new IllegalStateException("The list of shard " + shard + " holds a value twice.");
            }
        }
    }
}
