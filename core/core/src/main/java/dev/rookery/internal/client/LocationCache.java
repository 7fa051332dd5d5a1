package dev.rookery.internal.client;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.RoutingTable;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a client has learned of the placement from {@link WrongPartitionReply}s. It may be stale, which only costs a
 * redirect. Only the loop may use it.
 */
final class LocationCache extends RoutingTable {
    private final Placement initial;
    private final AddressBook book;
    private final Map<Integer, Integer> bySlot = new HashMap<>();

    /** The keys that are not on their slot's partition. The least recently used comes first. */
    private final LinkedHashMap<String, Integer> byKey = new LinkedHashMap<>(16, 0.75f, true);

    private long epoch;

    LocationCache(Placement initial, AddressBook book) {
        this.initial = initial;
        this.book = book;
    }

    @Override
    public int owner(String key) {
        Integer known = byKey.isEmpty() ? null : byKey.get(key);
        return known != null && (known == EVERYWHERE || layout().has(known)) ? known : guess(key);
    }

    @Override
    public int responsiblePartition(String key) {
        int home = bySlot.isEmpty()
                ? initial.responsiblePartition(key)
                : bySlot.getOrDefault(initial.slotOf(key), initial.responsiblePartition(key));
        return layout().has(home) ? home : layout().first();
    }

    @Override
    public PartitionSet layout() {
        return book.layout();
    }

    /** A client without the service's oracle has other slots, and so learns key by key. */
    void learn(Footprint footprint, WrongPartitionReply redirect) {
        if (redirect.locations().size() != footprint.keyCount()) {
            throw new MalformedException("it has other keys than the command");
        }
        if (redirect.epoch() < epoch) {
            return;
        }
        epoch = redirect.epoch();
        for (int i = 0; i < footprint.keyCount(); i++) {
            String key = footprint.key(i);
            WrongPartitionReply.Location location = redirect.locations().get(i);
            if (location.slot() == initial.slotOf(key) && location.owner() != EVERYWHERE) {
                bySlot.put(location.slot(), location.owner());
            }
            if (guess(key) == location.owner()) {
                byKey.remove(key);
            } else if (key.length() <= Placement.MAX_OVERRIDE_KEY_CHARS) {
                byKey.put(key, location.owner());
            }
            if (byKey.size() > Placement.MAX_OVERRIDES) {
                byKey.remove(byKey.keySet().iterator().next());
            }
        }
    }

    private int guess(String key) {
        return initial.isEverywhere(key) ? EVERYWHERE : responsiblePartition(key);
    }
}
