package dev.rookery.internal.oracle;

import static java.util.Objects.requireNonNull;

import dev.rookery.PartitioningOracle;
import dev.rookery.internal.placement.OracleAdminCommands;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the requests to add and remove partitions, and spreads the slots evenly over the remaining partitions. */
final class PartitionResizer {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionResizer.class);

    private final MigrationExecutor migrations;
    private final PartitionMonitor monitor;
    private final Consumer<OracleAdminCommands.Resize> onFinished;

    /** The slots and keys that could not move. They are tried again later. */
    private final Set<Integer> stuckSlots = new HashSet<>();

    private final Set<String> stuckKeys = new HashSet<>();

    private boolean joinsAreStuck;

    PartitionResizer(
            MigrationExecutor migrations, PartitionMonitor monitor, Consumer<OracleAdminCommands.Resize> onFinished) {
        this.migrations = migrations;
        this.monitor = monitor;
        this.onFinished = onFinished;
    }

    /** The members that no order removes. An order that would remove the last member waits. */
    static List<Integer> staying(PartitionSet layout, List<OracleAdminCommands.Resize> resizes) {
        List<Integer> staying = new ArrayList<>(layout.stream().boxed().toList());
        for (OracleAdminCommands.Resize order : resizes) {
            if (!order.adds() && staying.size() > 1) {
                staying.remove((Integer) order.partition());
            }
        }
        return staying;
    }

    void retryStuck() {
        stuckSlots.clear();
        stuckKeys.clear();
        joinsAreStuck = false;
    }

    /** Starts the next placement change that the requests need, if there is one. */
    void advance(List<OracleAdminCommands.Resize> resizes) {
        Placement placement = monitor.placement();
        PartitionSet layout = placement.layout();
        if (resizes.isEmpty()) {
            return;
        }
        for (OracleAdminCommands.Resize order : resizes) {
            if (order.adds()
                    && layout.isNew(order.partition())
                    && monitor.isReporting(order.partition())
                    && !joinsAreStuck) {
                migrations.join(new PlacementChange.Join(order.partition(), order.nodes()), this::joinSkipped);
                return;
            }
        }
        List<Integer> staying = staying(layout, resizes);
        rebalanceSlots(placement, staying);
        for (OracleAdminCommands.Resize order : resizes) {
            int partition = order.partition();
            if (migrations.isBusy()) {
                return;
            } else if (order.adds() && !layout.isNew(partition)) {
                onFinished.accept(order);
            } else if (!order.adds() && layout.isNew(partition)) {
                migrations.ifCurrent(() -> onFinished.accept(order));
            } else if (!order.adds() && layout.has(partition) && !staying.contains(partition)) {
                drain(placement, partition);
            }
        }
    }

    /** Completes the removal of retired partitions, once no other partition needs them. */
    void release(List<OracleAdminCommands.Resize> resizes) {
        List<OracleAdminCommands.Resize> retired = resizes.stream()
                .filter(order -> !order.adds() && monitor.placement().layout().isRetired(order.partition()))
                .toList();
        if (!retired.isEmpty()) {
            migrations.release(
                    retired.stream().map(OracleAdminCommands.Resize::partition).toList(),
                    () -> onFinished.accept(retired.get(0)));
        }
    }

    private void rebalanceSlots(Placement placement, List<Integer> staying) {
        Map<Integer, Deque<Integer>> slots = new TreeMap<>();
        placement.layout().stream().forEach(partition -> slots.put(partition, new ArrayDeque<>()));
        for (int slot = 0; slot < PartitioningOracle.SLOTS; slot++) {
            if (!stuckSlots.contains(slot)) {
                requireNonNull(slots.get(placement.partitionOfSlot(slot))).add(slot);
            }
        }
        int share = (PartitioningOracle.SLOTS - stuckSlots.size()) / staying.size();
        ToIntFunction<Integer> count =
                partition -> requireNonNull(slots.get(partition)).size();
        int source = Collections.max(
                slots.keySet(),
                Comparator.comparingInt(
                        partition -> count.applyAsInt(partition) - (staying.contains(partition) ? share + 1 : 0)));
        SortedMap<Integer, Integer> moves = new TreeMap<>();
        while (moves.size() < MigrationExecutor.MAX_SLOTS && count.applyAsInt(source) > 0) {
            int target = Collections.min(staying, Comparator.comparingInt(count));
            if (staying.contains(source)
                    && (count.applyAsInt(source) <= share
                            || count.applyAsInt(source) - count.applyAsInt(target) <= 1)) {
                break;
            }
            int slot = requireNonNull(slots.get(source)).removeLast();
            requireNonNull(slots.get(target)).add(slot);
            moves.put(slot, target);
        }
        if (!moves.isEmpty()) {
            migrations.move(source, PlacementChange.Move.ofSlots(moves), bytes -> true, this::moveSkipped);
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
                    "Partition {} cannot leave until the location oracle has a build whose oracle knows the key {}.",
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
            migrations.retire(partition);
        }
    }

    private void joinSkipped() {
        LOG.warn(
                "No partition can join, as a key that is placed everywhere holds an object that cannot be encoded; a snapshot's warning names it.");
        joinsAreStuck = true;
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
