package dev.rookery.internal.resize;

import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Picks the next placement change that the open orders need, and spreads the slots evenly over the partitions that stay. */
final class PartitionResizer {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionResizer.class);

    private final MigrationExecutor migrations;
    private final BiConsumer<Integer, String> onImpossible;

    /** The slots and keys that could not move. They are tried again later. */
    private final Set<Integer> stuckSlots = new HashSet<>();

    private final Set<String> stuckKeys = new HashSet<>();

    private int turns;

    /** @param onImpossible hears why a partition cannot be added */
    PartitionResizer(MigrationExecutor migrations, BiConsumer<Integer, String> onImpossible) {
        this.migrations = migrations;
        this.onImpossible = onImpossible;
    }

    void retryStuck() {
        stuckSlots.clear();
        stuckKeys.clear();
    }

    /** Starts the next step, if there is one. */
    void advance(Placement placement) {
        PartitionSet layout = placement.layout();
        rebalanceSlots(placement);
        // These steps wait for nodes that are not members, and may be down for good. So they come last, and take turns.
        List<Runnable> waiting = new ArrayList<>();
        List<Integer> retired = new ArrayList<>();
        for (ResizeOrder order : placement.orders()) {
            int partition = order.partition();
            if (migrations.isBusy()) {
                return;
            } else if (layout.isRetired(partition)) {
                retired.add(partition);
            } else if (order.adds() == layout.has(partition)) {
                migrations.change(new PlacementChange.Close(partition));
            } else if (order.adds()) {
                waiting.add(() -> migrations.join(
                        new PlacementChange.Join(partition, order.nodes()),
                        why -> onImpossible.accept(partition, why)));
            } else {
                drain(placement, partition);
            }
        }
        if (!retired.isEmpty()) {
            waiting.add(() -> migrations.closeRemoval(retired));
        }
        if (!migrations.isBusy() && !waiting.isEmpty()) {
            waiting.get(Math.floorMod(turns++, waiting.size())).run();
        }
    }

    /** Moves the lowest of the slots that must move, and others of the same partition. */
    private void rebalanceSlots(Placement placement) {
        SortedMap<Integer, Integer> all = SlotBalancer.moves(placement, stuckSlots);
        if (!all.isEmpty()) {
            int source = placement.partitionOfSlot(all.firstKey());
            SortedMap<Integer, Integer> moves = new TreeMap<>();
            all.entrySet().stream()
                    .filter(move -> placement.partitionOfSlot(move.getKey()) == source)
                    .limit(migrations.maxSlots())
                    .forEach(move -> moves.put(move.getKey(), move.getValue()));
            migrations.moveSlots(source, moves, this::moveSkipped);
        }
    }

    /** Once a leaving partition has no slots, moves its overridden keys to their slots' partitions, then retires it. */
    private void drain(Placement placement, int partition) {
        List<String> unknown = placement
                .overrides()
                .filter(override -> override.getValue() == partition && !placement.canPlace(override.getKey()))
                .map(Map.Entry::getKey)
                .toList();
        if (stuckKeys.addAll(unknown)) {
            LOG.warn(
                    "Partition {} cannot leave until the service has a build whose oracle knows the key {}.",
                    partition,
                    MessageText.quote(unknown.get(0)));
        }
        PlacementChange.Move moves = MigrationExecutor.firstOf(placement
                .overrides()
                .filter(override -> override.getValue() == partition && !stuckKeys.contains(override.getKey()))
                .map(override ->
                        Map.entry(override.getKey(), placement.partitionOfSlot(placement.slotOf(override.getKey())))));
        if (!moves.isEmpty()) {
            migrations.move(partition, moves, bytes -> true, this::moveSkipped);
        } else if (placement.holdsNothing(partition)) {
            migrations.change(new PlacementChange.Retire(partition));
        }
    }

    private void moveSkipped(PlacementChange.Move move) {
        if (!move.isEmpty()) {
            LOG.warn(
                    "{} slots and {} keys cannot move: their target is full, or they hold objects that cannot be encoded,"
                            + " which a snapshot's warning names.",
                    move.slots().size(),
                    move.keys().size());
            stuckSlots.addAll(move.slots().keySet());
            stuckKeys.addAll(move.keys().keySet());
        }
    }
}
