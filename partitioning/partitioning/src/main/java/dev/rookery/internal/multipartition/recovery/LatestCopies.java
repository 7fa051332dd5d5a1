package dev.rookery.internal.multipartition.recovery;

import dev.rookery.PartitioningOracle;
import dev.rookery.RecoveryReport;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.migration.MigrationPayload;
import dev.rookery.internal.multipartition.migration.MigrationTask;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.store.ObjectReader;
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
    private record Holder(ObjectReader store, ToLongFunction<String> claim) {}

    private final List<ReplayedPartition> partitions;
    private final Placement latest;
    private final List<Holder> holders = new ArrayList<>();

    /** The holder whose copies count for the keys that are placed everywhere. */
    private final Holder ofEverywhereKeys;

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
            List<MigrationTask> changes = partition
                    .router
                    .commandTable
                    .unfinished()
                    .filter(MigrationTask.class::isInstance)
                    .map(MigrationTask.class::cast)
                    .sorted(Comparator.comparingLong(change -> change.after().epoch()))
                    .toList();
            Holder holder = new Holder(partition.state.store().reader(), key -> claim(partition, changes, key));
            holders.add(holder);
            Placement reached = changes.isEmpty()
                    ? partition.state.placement()
                    : changes.get(0).placement();
            if (best == null
                    && reached.layout().has(partition.number)
                    && latest.layout().has(partition.number)) {
                best = holder;
            }
        }
        this.ofEverywhereKeys = best == null ? holders.get(0) : best;
    }

    /** Adds the objects that a placement change sent to a partition that has not stored them. */
    void addPayload(MultiPartitionCommand change, int source, Inbox values) {
        long epoch = PlacementChange.epochOf(change.envelope());
        CommandExecutor executor = partitions.get(0).state.executor();
        ObjectStore store = new ObjectStore();
        LocalView view = new LocalView(store);
        boolean complete =
                new MigrationPayload(executor, source, change.voteOf(source)).unpack(values, view, key -> {});
        view.commit();
        holders.add(new Holder(
                store.reader(), key -> !store.reader().has(key) ? NO_CLAIM : complete ? epoch : LAST_RESORT));
    }

    void forEachObject(ObjectReader.Visitor visitor) {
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
                        .filter(slot ->
                                latest.partitionOfSlot(slot) == partition && own.partitionOfSlot(slot) != partition)
                        .boxed()
                        .toList(),
                Stream.concat(latest.overrides(), own.overrides())
                        .map(Map.Entry::getKey)
                        .filter(latest::canPlace)
                        .filter(key -> latest.owner(key) == partition
                                && own.owner(key) != partition
                                && !holderOf(key).store().has(key))
                        .distinct()
                        .sorted()
                        .toList());
    }

    private Holder holderOf(String key) {
        return latest.keySlot(key).isEverywhere()
                ? ofEverywhereKeys
                : Collections.max(
                        holders,
                        Comparator.comparingLong(holder -> holder.claim().applyAsLong(key)));
    }

    /**
     * Returns the epoch in which the partition last owned the key, or a negative constant.
     *
     * @param changes the placement changes that the partition has sequenced and not finished
     */
    private static long claim(ReplayedPartition partition, List<MigrationTask> changes, String key) {
        for (MigrationTask change : changes) {
            boolean owned = change.placement().holds(partition.number, key);
            if (owned != change.after().holds(partition.number, key)) {
                return !partition.state.store().reader().has(key)
                        ? NO_CLAIM
                        : owned ? change.placement().epoch() : LAST_RESORT;
            }
        }
        Placement placement = partition.state.placement();
        return placement.holds(partition.number, key) ? placement.epoch() : NO_CLAIM;
    }
}
