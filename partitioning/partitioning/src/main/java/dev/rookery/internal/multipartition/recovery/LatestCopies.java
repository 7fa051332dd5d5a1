package dev.rookery.internal.multipartition.recovery;

import dev.rookery.PartitioningOracle;
import dev.rookery.RecoveryReport;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.CopyOnWriteSnapshot;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.migration.MigrationPayload;
import dev.rookery.internal.multipartition.migration.MigrationTask;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.store.ObjectStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the latest copy of each key in a recovery. Partitions may be in different epochs, so a key can be at two
 * partitions, or in transit between them. The partition that owned the key in the latest epoch has the valid copy; if
 * it has none, the key was deleted.
 */
final class LatestCopies {
    private static final long NO_CLAIM = -2;

    /** The claim to a key of which only some objects have arrived. */
    private static final long LAST_RESORT = -1;

    /** A store, and for each key the epoch in which this store owned it. */
    private record Holder(ObjectStore store, ToLongFunction<String> claim) {}

    private final List<ReplayedPartition> partitions;
    private final Placement latest;
    private final List<Holder> holders = new ArrayList<>();

    /** The holder whose copies count for the keys that are placed everywhere. */
    private final Holder ofSharedKeys;

    /**
     * Finds the holders among the replayed partitions.
     *
     * @param partitions ordered so that the partitions that lack the fewest commands come first
     */
    LatestCopies(List<ReplayedPartition> partitions) {
        this.partitions = partitions;
        this.latest = partitions.stream()
                .map(partition -> partition.state.placement())
                .max(Comparator.comparingLong(Placement::epoch))
                .orElseThrow();
        Holder best = null;
        for (ReplayedPartition partition : partitions) {
            List<MigrationTask> steps = partition
                    .router
                    .commandTable
                    .unfinished()
                    .filter(MigrationTask.class::isInstance)
                    .map(MigrationTask.class::cast)
                    .sorted(Comparator.comparingLong(step -> step.after().epoch()))
                    .toList();
            Holder holder = new Holder(partition.state.store(), key -> claim(partition, steps, key));
            holders.add(holder);
            Placement reached =
                    steps.isEmpty() ? partition.state.placement() : steps.get(0).placement();
            if (best == null
                    && reached.layout().has(partition.number)
                    && latest.layout().has(partition.number)) {
                best = holder;
            }
        }
        this.ofSharedKeys = best == null ? holders.get(0) : best;
    }

    /** Adds the objects that a placement change sent to a partition that has not stored them. */
    void addCargo(long epoch, int source, Inbox values) {
        CommandExecutor executor = partitions.get(0).state.executor();
        ObjectStore store = new ObjectStore();
        boolean whole = new MigrationPayload(executor, source)
                .unload(values, new LocalView(executor, store, CopyOnWriteSnapshot.none(), new ArrayList<>()));
        holders.add(new Holder(store, key -> !store.has(key) ? NO_CLAIM : whole ? epoch : LAST_RESORT));
    }

    void forEachObject(ObjectStore.Visitor visitor) {
        for (Holder holder : holders) {
            holder.store().forEach((key, name, object) -> {
                if (holder.equals(holderOf(key))) {
                    visitor.visit(key, name, object);
                }
            });
        }
    }

    List<RecoveryReport.MissedMoves> missedMoves() {
        return partitions.stream()
                .filter(partition -> partition.state.placement().epoch() < latest.epoch()
                        && latest.layout().has(partition.number))
                .sorted(Comparator.comparingInt(partition -> partition.number))
                .map(partition -> missedMoves(partition.number, partition.state.placement()))
                .toList();
    }

    private RecoveryReport.MissedMoves missedMoves(int partition, Placement own) {
        return new RecoveryReport.MissedMoves(
                partition,
                own.epoch(),
                latest.epoch(),
                IntStream.range(0, PartitioningOracle.SLOTS)
                        .filter(slot -> latest.home(slot) == partition && own.home(slot) != partition)
                        .boxed()
                        .toList(),
                Stream.concat(latest.strays(), own.strays())
                        .map(Map.Entry::getKey)
                        .filter(key -> latest.owner(key) == partition
                                && own.owner(key) != partition
                                && !holderOf(key).store().has(key))
                        .distinct()
                        .sorted()
                        .toList());
    }

    private Holder holderOf(String key) {
        return latest.isEverywhere(key)
                ? ofSharedKeys
                : Collections.max(
                        holders,
                        Comparator.comparingLong(holder -> holder.claim().applyAsLong(key)));
    }

    /**
     * Returns the epoch in which the partition last owned the key, or a negative constant.
     *
     * @param steps the placement changes that the partition has sequenced and not finished
     */
    private static long claim(ReplayedPartition partition, List<MigrationTask> steps, String key) {
        for (MigrationTask step : steps) {
            boolean owned = step.placement().holds(partition.number, key);
            if (owned != step.after().holds(partition.number, key)) {
                return !partition.state.store().has(key)
                        ? NO_CLAIM
                        : owned ? step.placement().epoch() : LAST_RESORT;
            }
        }
        Placement placement = partition.state.placement();
        return placement.holds(partition.number, key) ? placement.epoch() : NO_CLAIM;
    }
}
