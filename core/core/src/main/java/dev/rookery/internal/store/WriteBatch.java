package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a command's writes change, with those of the indexes. It makes all the reads that this takes, so that
 * the changes can then be made without a read.
 */
final class WriteBatch {
    /** Receives one changed entry. A value is null where there is no entry. */
    interface Visitor {
        void visit(byte[] entry, @Nullable ByteSlice before, @Nullable ByteSlice after);
    }

    private static final class Change {
        final @Nullable ByteSlice before;

        @Nullable
        ByteSlice after;

        Change(@Nullable ByteSlice before) {
            this.before = before;
            this.after = before;
        }
    }

    private final KeyValueReader stored;
    private final SlotIndex slots;
    /** In descending order, so that a timer is stored before the index lists it. */
    private final Map<byte[], Change> changes = new TreeMap<>((a, b) -> Arrays.compareUnsigned(b, a));

    private int keysAdded;
    private long earliestTimerMillis = Long.MAX_VALUE;

    WriteBatch(KeyValueReader stored, SlotIndex slots) {
        this.stored = stored;
        this.slots = slots;
    }

    void add(ObjectStore.Write write) {
        Change object = change(EntryKeys.object(write.key(), write.name()));
        ByteSlice before = object.after;
        object.after = write.encoded();
        indexTimer(write, before, false);
        indexTimer(write, write.encoded(), true);
        if ((before == null) != (write.encoded() == null)) {
            countObject(write, before == null);
        }
    }

    void forEach(Visitor visitor) {
        changes.forEach((entry, change) -> {
            if (change.before != null || change.after != null) {
                visitor.visit(entry, change.before, change.after);
            }
        });
    }

    int keysAdded() {
        return keysAdded;
    }

    /** The time of the earliest timer that is set, or {@link Long#MAX_VALUE}. */
    long earliestTimerMillis() {
        return earliestTimerMillis;
    }

    private void countObject(ObjectStore.Write write, boolean added) {
        boolean hasOthers;
        if (write.name().isEmpty()) {
            hasOthers = exists(EntryKeys.count(write.key()));
        } else {
            Change count = change(EntryKeys.count(write.key()));
            long before = count.after == null ? 0 : new Decoder(count.after).number();
            long after = before + (added ? 1 : -1);
            count.after = after == 0
                    ? null
                    : new Encoder(Long.BYTES + 2).number(after).done();
            hasOthers = Math.min(before, after) > 0 || exists(EntryKeys.object(write.key(), ""));
        }
        if (!hasOthers) {
            keysAdded += added ? 1 : -1;
            byte[] inSlot = slots.entryOf(write.key());
            if (inSlot != null) {
                index(inSlot, added);
            }
        }
    }

    private void indexTimer(ObjectStore.Write write, @Nullable ByteSlice encoded, boolean added) {
        Timer timer = Timer.decode(write.name(), encoded);
        if (timer != null) {
            index(EntryKeys.timer(new Timer.Due(timer.dueMillis, write.key(), write.name())), added);
            earliestTimerMillis = added ? Math.min(earliestTimerMillis, timer.dueMillis) : earliestTimerMillis;
        }
    }

    /** An index entry needs no read: it exists if it is being removed, and not if it is being added. */
    private void index(byte[] entry, boolean added) {
        changes.computeIfAbsent(entry, unused -> new Change(added ? null : ByteSlice.EMPTY)).after =
                added ? ByteSlice.EMPTY : null;
    }

    private Change change(byte[] entry) {
        return changes.computeIfAbsent(entry, unused -> new Change(stored.get(entry)));
    }

    private boolean exists(byte[] entry) {
        Change change = changes.get(entry);
        return (change == null ? stored.get(entry) : change.after) != null;
    }
}
