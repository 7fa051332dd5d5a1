package dev.rookery.internal.scheduling.early;

import dev.rookery.internal.scheduling.IndexSets;
import dev.rookery.internal.scheduling.Sharding;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.stream.IntStream;

/**
 * Derives request classes from footprints, as in section 4.1 of Burgos et al.: each shard has a class of reads and a
 * class of writes.
 *
 * <p>A task on several shards is sequential, on the union of the workers that it would get for each shard. So it shares
 * a worker with every task that conflicts with it in any shard, and the combinations of shards need no table.
 */
public final class ShardClassifier implements EarlyScheduling.Classifier {
    private final int shards;
    /**
     * The class of tasks without keys. They conflict only with a task that writes everything, which takes every worker.
     */
    private final int keyless;

    private final ClassMapping mapping;
    private final IndexSets touched;
    private final IndexSets workerSets;

    public ShardClassifier(int workers, int shards) {
        this.shards = shards;
        this.keyless = 2 * shards;
        ClassConflicts classes = new ClassConflicts(
                IntStream.rangeClosed(0, keyless).mapToObj(Integer::toString).toList());
        for (int shard = 0; shard < shards; shard++) {
            classes.add(classOf(shard, true), classOf(shard, true));
            classes.add(classOf(shard, true), classOf(shard, false));
        }
        this.mapping = ClassMapping.computed(classes, workers);
        this.touched = new IndexSets(keyless);
        this.workerSets = new IndexSets(workers);
    }

    @Override
    public int[] workersFor(Task task) {
        Footprint footprint = task.footprint();
        if (footprint.coversEverything()) {
            return footprint.isReadOnly() ? aReaderOfEachShard() : workerSets.all();
        }
        if (footprint.keyCount() <= 1) {
            return mapping.workersFor(footprint.keyCount() == 0 ? keyless : classOf(footprint, 0));
        }
        // A class counts once, or a task that reads many keys of a shard would take a reader for each.
        for (int i = 0; i < footprint.keyCount(); i++) {
            touched.choose(classOf(footprint, i));
        }
        for (int requestClass : touched.takeChosen()) {
            choose(requestClass);
        }
        return workerSets.takeChosen();
    }

    private int[] aReaderOfEachShard() {
        for (int shard = 0; shard < shards; shard++) {
            choose(classOf(shard, false));
        }
        return workerSets.takeChosen();
    }

    private void choose(int requestClass) {
        for (int worker : mapping.workersFor(requestClass)) {
            workerSets.choose(worker);
        }
    }

    private int classOf(Footprint footprint, int keyIndex) {
        return classOf(Sharding.shardOf(footprint.key(keyIndex), shards), footprint.writesKey(keyIndex));
    }

    private static int classOf(int shard, boolean writes) {
        return 2 * shard + (writes ? 1 : 0);
    }
}
