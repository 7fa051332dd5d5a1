package dev.rookery.internal.multipartition.migration;

import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.Subscriptions;
import dev.rookery.internal.store.ObjectId;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.SlotIndex;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A partition's side of a placement change: Task 3 of Algorithm 3 in Le et al., "DynaStar: Optimized Dynamic
 * Partitioning for Scalable State Machine Replication". Ownership has already changed in the sequencer; this task is
 * the write that moves the objects. What it sends is kept like any value, in snapshots too, until the receiver has
 * logged it.
 */
public final class MigrationTask extends MultiPartitionTask {
    /** Called on the event loop when the task is released. */
    public interface Listener {
        /**
         * Reports a finished placement change.
         *
         * @param tookPart whether this partition sent or received anything
         */
        void migrated(Placement before, Placement after, boolean tookPart, int keysSent);
    }

    private final int self;
    private final Placement after;
    private final PlacementChange change;
    private final Listener listener;
    private final Set<Integer> targets = new TreeSet<>();
    private final Map<Integer, MigrationPayload> awaited = new TreeMap<>();

    /** The keys, and the slots, whose objects this partition sends. */
    private final List<String> keysOut = new ArrayList<>();

    private final List<Integer> slotsOut = new ArrayList<>();
    private final Footprint ownFootprint;
    private final List<Event> movedEvents;
    private @Nullable LocalView view;
    private int keysGone;

    /** Creates the task. {@code placement} is the placement before the change. */
    public MigrationTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port,
            Subscriptions subscriptions,
            Listener listener) {
        super(context, placement, command, slot, inbox, port);
        this.change = PlacementChange.of(command.envelope());
        Placement before = placement;
        this.self = context.self().partition();
        this.after = before.after(change);
        this.listener = listener;
        List<String> keys = new ArrayList<>();
        boolean holdsAll = false;
        if (change instanceof PlacementChange.Move move) {
            for (Map.Entry<String, Integer> key : move.keys().entrySet()) {
                if (takesPart(before.owner(key.getKey()), key.getValue(), keysOut, key.getKey())) {
                    keys.add(key.getKey());
                }
            }
            for (Map.Entry<Integer, Integer> moved : move.slots().entrySet()) {
                holdsAll |=
                        takesPart(before.partitionOfSlot(moved.getKey()), moved.getValue(), slotsOut, moved.getKey());
            }
        } else if (change instanceof PlacementChange.Join join) {
            holdsAll = takesPart(command.coordinator(), join.partition(), slotsOut, Placement.EVERYWHERE_SLOT);
        } else if (change instanceof PlacementChange.Retire) {
            // The partition's subscribers to keys that are placed everywhere switch partitions at this point.
            holdsAll = true;
        } else {
            holdsAll = dropsIndex();
        }
        // The sequencer cannot list the keys of a slot, so a task that moves slots holds every key.
        this.ownFootprint = holdsAll ? Footprint.everything() : Footprint.writes(keys);

        Set<String> subscribedKeys = subscriptions.keys();
        Map<String, KeySlot> unknown = new HashMap<>(holdsAll ? subscriptions.slots() : Map.of());
        unknown.keySet().removeIf(before::canPlace);
        Placement from = before.withSlots(unknown);
        Placement to = after.withSlots(unknown);
        this.movedEvents = (holdsAll ? subscribedKeys.stream() : keys.stream().filter(subscribedKeys::contains))
                .filter(key -> from.canPlace(key) && from.holds(self, key) && !to.holds(self, key))
                .sorted()
                .map(key -> new KeyMovedEvent(to.epoch(), to.responsiblePartition(key)).event(key))
                .toList();
    }

    public Placement after() {
        return after;
    }

    /** The partitions from which this one gets objects. Call only before the task is dispatched. */
    public List<Integer> sources() {
        return List.copyOf(awaited.keySet());
    }

    @Override
    public Footprint footprint() {
        return ownFootprint;
    }

    /** Each partition holds only the keys that it sends or receives. */
    @Override
    public @Nullable Footprint sharedFootprint() {
        return null;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (view == null) {
            view = localView();
            inbox.resumeOnArrival(resumer);
            sendObjects(view);
        }
        LocalView own = view;
        awaited.values().removeIf(payload -> payload.unpack(inbox, own, this::requireExpected));
        own.commit();
        if (!awaited.isEmpty()) {
            return Status.PARKED;
        }
        if (dropsIndex()) {
            context.store().slotIndex().clear();
        }
        movedEvents.forEach(own::emit);
        return finish(Outcome.NOTHING);
    }

    @Override
    protected void released() {
        listener.migrated(placement(), after, !ownFootprint.isReadOnly(), keysGone);
    }

    /** No slot moves once the last order has ended. */
    private boolean dropsIndex() {
        return change instanceof PlacementChange.Close && after.orders().isEmpty();
    }

    /** The source has chosen a slot's keys with its own oracle. This replica's must agree, or it would lose them. */
    private void requireExpected(String key) {
        KeySlot own = after.keySlot(key);
        boolean isExpected = change instanceof PlacementChange.Move move
                ? move.keys().containsKey(key)
                        || (!own.isEverywhere() && move.slots().getOrDefault(own.slot(), -1) == self)
                : own.isEverywhere();
        if (!isExpected) {
            throw new ReplicaFatalError(
                    "This node's oracle puts the key " + MessageText.quote(key) + " " + own.describe()
                            + ", but the partition that has moved it here had it elsewhere."
                            + " Start the node with the oracle that stored it.",
                    null);
        }
    }

    private <T> boolean takesPart(int source, int target, List<T> out, T what) {
        if (source == self) {
            targets.add(target);
            out.add(what);
        } else if (target == self) {
            awaited.putIfAbsent(source, new MigrationPayload(context.executor(), source, command.voteOf(source)));
        }
        return source == self || target == self;
    }

    private void sendObjects(LocalView own) {
        ObjectReader store = context.store().reader();
        Set<String> keys = new TreeSet<>(keysOut);
        SlotIndex index = context.store().slotIndex();
        index.extend(slotsOut, Long.MAX_VALUE);
        slotsOut.forEach(slot -> keys.addAll(index.keysIn(slot)));
        keysGone = (int) keys.stream()
                .filter(key -> store.has(key) && !after.holds(self, key))
                .count();
        for (int target : targets) {
            List<ObjectId> objectIds = new ArrayList<>();
            keys.stream()
                    .filter(key -> after.holds(target, key))
                    .forEach(key ->
                            store.forEachUnder(key, (same, name, object) -> objectIds.add(new ObjectId(key, name))));
            MigrationPayload.pack(context.executor(), store, objectIds, (number, value) -> send(target, number, value));
            objectIds.stream()
                    .filter(objectId -> !after.holds(self, objectId.key()))
                    .forEach(objectId -> own.set(objectId.key(), objectId.name(), null));
        }
    }
}
