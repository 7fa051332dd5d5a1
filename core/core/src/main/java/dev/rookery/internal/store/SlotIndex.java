package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lists the keys of the slots that are about to move, so that a store pays for no index at other times. A scan fills
 * the index, and writes then keep it complete.
 *
 * <p>The index is no part of the replicated state. A new store trusts none of the entries that a checkpoint has, and
 * {@link #keysIn} gives the same keys however far the scan has come. Only a task that excludes all writers may name a
 * slot or clear the index, and it may wait for the disk.
 */
public final class SlotIndex {
    private static final int KEYS_PER_READ = 4096;

    private final KeyValueStore entries;
    private final ObjectReader reader;
    private final ToIntFunction<String> slotOf;

    /** The slots whose new keys are indexed, or null for none. A set never changes once it is here. */
    private volatile @Nullable BitSet tracked;

    /** The tracked slots that may lack keys from {@link #cursor} on. Both are guarded by this. */
    private final BitSet incomplete = new BitSet();

    private String cursor = "";

    SlotIndex(KeyValueStore entries, ObjectReader reader, ToIntFunction<String> slotOf) {
        this.entries = entries;
        this.reader = reader;
        this.slotOf = slotOf;
    }

    /** Tracks these slots, and scans up to that many more of the store's keys for them. */
    public synchronized void extend(Collection<Integer> slots, long maxKeys) {
        if (slots.isEmpty()) {
            return;
        }
        BitSet before = tracked;
        BitSet next = before == null ? new BitSet() : (BitSet) before.clone();
        for (int slot : slots) {
            if (!next.get(slot)) {
                next.set(slot);
                incomplete.set(slot);
                cursor = "";
            }
        }
        tracked = next;
        for (long left = maxKeys; left > 0 && slots.stream().anyMatch(incomplete::get); left -= KEYS_PER_READ) {
            scan((int) Math.min(left, KEYS_PER_READ));
        }
    }

    /** The slot's keys, in order. Unless {@link #extend} has completed the slot, this scans the rest of the store. */
    public synchronized List<String> keysIn(int slot) {
        extend(List.of(slot), Long.MAX_VALUE);
        return listed(slot).stream()
                .filter(key -> slotOf.applyAsInt(key) == slot && reader.has(key))
                .toList();
    }

    /** Stops tracking all slots, and removes their entries. */
    public synchronized void clear() {
        tracked = null;
        incomplete.clear();
        entries.scan(EntryKeys.inSlot(0, ""), EntryKeys.SLOTS_END, false, (entry, value) -> {
            put(entry, null);
            return true;
        });
    }

    /** The entry that lists the key, or null if its slot is not tracked. For any thread. */
    byte @Nullable [] entryOf(String key) {
        BitSet slots = tracked;
        if (slots == null) {
            return null;
        }
        int slot = slotOf.applyAsInt(key);
        return slots.get(slot) ? EntryKeys.inSlot(slot, key) : null;
    }

    private void scan(int maxKeys) {
        List<String> keys = reader.keys(cursor, maxKeys + 1, key -> true);
        for (String key : keys) {
            int slot = slotOf.applyAsInt(key);
            if (incomplete.get(slot)) {
                put(EntryKeys.inSlot(slot, key), ByteSlice.EMPTY);
            }
        }
        if (keys.size() > maxKeys) {
            cursor = keys.get(maxKeys);
        } else {
            incomplete.clear();
        }
    }

    private List<String> listed(int slot) {
        List<String> found = new ArrayList<>();
        entries.scan(
                EntryKeys.inSlot(slot, ""),
                EntryKeys.inSlot(slot + 1, ""),
                false,
                (entry, value) -> found.add(EntryKeys.keyInSlot(entry)));
        return found;
    }

    private void put(byte[] entry, @Nullable ByteSlice value) {
        entries.awaitRoom();
        entries.put(entry, value);
    }
}
