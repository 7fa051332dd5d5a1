package dev.rookery.internal.scheduling;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Request classes derived from footprints, as in section 4.1 of the paper. Each shard has a group of workers, a
 * concurrent class for its reads and a sequential class for its writes.
 *
 * <p>A task on several shards is sequential, on the workers that it would get for each of them. So it shares a worker
 * with whatever conflicts with it in any shard, and the combinations of shards need no table.
 */
final class ShardClassifier implements EarlyScheduling.Classifier {
    private final int[][] groups;
    /** Whose turn it is to read, in each group. */
    private final int[] turns;

    private final Sharding parties;
    private int keylessTurn;

    ShardClassifier(int workers, int shards) {
        groups = new int[shards][];
        int distinct = Math.min(workers, shards);
        Arrays.setAll(
                groups,
                shard -> IntStream.range(0, workers)
                        .filter(worker -> worker % distinct == shard % distinct)
                        .toArray());
        turns = new int[shards];
        parties = new Sharding(workers);
    }

    @Override
    public int[] workersFor(Task task) {
        Footprint footprint = task.footprint();
        if (footprint.coversEverything()) {
            for (int shard = 0; shard < groups.length; shard++) {
                choose(shard, !footprint.isReadOnly());
            }
        } else if (footprint.keyCount() == 0) {
            keylessTurn = (keylessTurn + 1) % parties.all().length;
            return parties.only(keylessTurn);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            choose(Sharding.shardOf(footprint.key(i), groups.length), footprint.writesKey(i));
        }
        return parties.takeChosen();
    }

    private void choose(int shard, boolean writes) {
        int[] group = groups[shard];
        if (writes) {
            for (int worker : group) {
                parties.choose(worker);
            }
        } else {
            turns[shard] = (turns[shard] + 1) % group.length;
            parties.choose(group[turns[shard]]);
        }
    }
}
