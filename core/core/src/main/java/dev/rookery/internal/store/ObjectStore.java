package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A partition's objects, as their encodings. Beside them it keeps an index of the timers and, while slots move, a {@link SlotIndex}. Thread-safe, given that the scheduler lets one writer at a time reach a key.
 */
public final class ObjectStore implements AutoCloseable {
    /**
     * Stores an object, or with null removes one.
     *
     * @param replaced the object's present encoding, if the writer has it. Such a write changes no index. It must store
     *     an object, and be the command's only write to that key and name.
     */
    public record Write(
            String key,
            String name,
            @Nullable ByteSlice encoded,
            @Nullable ByteSlice replaced) {
        public Write(String key, String name, @Nullable ByteSlice encoded) {
            this(key, name, encoded, null);
        }

        public static Write replacing(String key, String name, ByteSlice replaced, ByteSlice encoded) {
            return new Write(key, name, encoded, replaced);
        }
    }

    private final KeyValueStore entries;
    private final SlotIndex slots;
    private final DecodedObjectCache decoded;
    private final ObjectReader reader;
    private final ObjectReader cachedReader;
    private final AtomicLong earliestNewTimerMillis = new AtomicLong(Long.MAX_VALUE);
    private final LongAdder removedBytes = new LongAdder();

    /** Both are written under this object's lock. */
    private volatile CopyOnWriteSnapshot latestSnapshot;

    private volatile long keyCount;

    private volatile boolean closed;
    /** For the thread that loads a snapshot. */
    private boolean hasLoadedNamedObject;

    /** A store in memory whose keys never move. */
    public ObjectStore() {
        this(new MemoryStore(), key -> 0);
    }

    /** @param slotOf gives any key a number for the {@link SlotIndex} */
    public ObjectStore(KeyValueStore entries, ToIntFunction<String> slotOf) {
        this.entries = entries;
        this.decoded = new DecodedObjectCache(entries);
        this.reader = new ObjectReader(entries, decoded);
        this.slots = new SlotIndex(entries, reader, slotOf);
        KeyValueReader cached = entries.cached();
        this.cachedReader = cached.equals(entries) ? reader : new ObjectReader(cached, decoded);
        this.latestSnapshot = new CopyOnWriteSnapshot(entries, decoded, 0);
        latestSnapshot.abandon();
    }

    /** A reader that may wait for the disk. */
    public ObjectReader reader() {
        return reader;
    }

    /** A reader for the event loop, which throws {@link NotCachedError} in place of waiting for the disk. */
    public ObjectReader cachedReader() {
        return cachedReader;
    }

    /** Whether a read or a write can have to wait for the disk. */
    public boolean usesDisk() {
        return !cachedReader.equals(reader);
    }

    public Prefetcher newPrefetcher() {
        return new Prefetcher(entries, !usesDisk());
    }

    public DecodedObjectCache decoded() {
        return decoded;
    }

    public SlotIndex slotIndex() {
        return slots;
    }

    /** Stores an object of a snapshot, in a store that holds nothing but that snapshot's other objects. */
    public void load(Write object) {
        hasLoadedNamedObject |= !object.name().isEmpty();
        if (hasLoadedNamedObject) {
            write(List.of(object), reader, latestSnapshot);
            return;
        }
        // The key is new, so the reads of an ordinary write, which are most of its cost, would find nothing.
        entries.awaitRoom();
        entries.put(EntryKeys.object(object.key(), ""), object.encoded());

        countKeys(1, latestSnapshot);
    }

    /**
     * Makes a command's writes, in order. If it throws a {@link NotCachedError}, it has changed nothing.
     *
     * @param through one of this store's two readers
     * @param snapshot the {@linkplain #latestSnapshot latest snapshot} when the command was sequenced
     */
    public void write(List<Write> writes, ObjectReader through, CopyOnWriteSnapshot snapshot) {
        if (through.equals(reader)) {
            snapshot.awaitRoom();
            entries.awaitRoom();
        } else if (!entries.hasRoom() || !snapshot.hasRoom()) {
            throw new NotCachedError();
        }
        WriteBatch batch = null;
        for (int i = 0; i < writes.size(); i++) {
            Write write = writes.get(i);
            // The batch may read the out-of-date entry of a decoded object, which must not become a pre-image.
            decoded.preserve(write.key(), write.name(), snapshot);
            if (write.replaced() == null) {
                batch = batch == null ? new WriteBatch(through.entries, slots) : batch;
                batch.add(write);
            }
        }
        for (int i = 0; i < writes.size(); i++) {
            Write write = writes.get(i);
            if (write.replaced() != null) {
                put(EntryKeys.object(write.key(), write.name()), write.replaced(), write.encoded(), snapshot);
            }
        }
        if (batch != null) {
            apply(batch, snapshot);
        }
    }

    private void put(
            byte[] entry, @Nullable ByteSlice before, @Nullable ByteSlice after, CopyOnWriteSnapshot snapshot) {
        decoded.remove(entry);
        snapshot.preserve(entry, before);
        entries.put(entry, after);
        if (before != null && (after == null || after.length() < before.length())) {
            removedBytes.add(before.length() + (after == null ? entry.length : -after.length()));
        }
    }

    private void apply(WriteBatch batch, CopyOnWriteSnapshot snapshot) {
        batch.forEach((entry, before, after) -> put(entry, before, after, snapshot));
        if (batch.keysAdded() != 0) {
            countKeys(batch.keysAdded(), snapshot);
        }
        if (batch.earliestTimerMillis() < Long.MAX_VALUE) {
            earliestNewTimerMillis.accumulateAndGet(batch.earliestTimerMillis(), Math::min);
        }
    }

    /** The snapshot that a command which is sequenced now comes after. It may have ended. */
    public CopyOnWriteSnapshot latestSnapshot() {
        return latestSnapshot;
    }

    /** Begins a snapshot of the state after all commands that have been sequenced, and ends the one before if that needs pre-images. */
    public synchronized CopyOnWriteSnapshot beginSnapshot() {
        if (!latestSnapshot.allowsNext()) {
            latestSnapshot.abandon();
        }
        latestSnapshot = new CopyOnWriteSnapshot(entries, decoded, keyCount);
        return latestSnapshot;
    }

    /** The entries themselves, for a checkpoint. */
    public KeyValueStore entries() {
        return entries;
    }

    /** For a store whose entries have come from a checkpoint. No command may have run. */
    public synchronized void setSize(long keys) {
        keyCount = keys;
    }

    /** Whether this store, or the one whose checkpoint it is, was marked with that hash. It may wait for the disk. */
    public boolean wasCheckedWith(long oracleHash) {
        return new Encoder().number(oracleHash).done().equals(entries.get(EntryKeys.CHECKED_ORACLE));
    }

    /** Notes that the oracle with this hash puts every key where it is. */
    public void markCheckedWith(long oracleHash) {
        entries.put(EntryKeys.CHECKED_ORACLE, new Encoder().number(oracleHash).done());
    }

    /** How many keys hold objects. */
    public long size() {
        return keyCount;
    }

    /** See {@link KeyValueStore#usedBytes}. */
    public long usedBytes() {
        return entries.usedBytes();
    }

    /** How many bytes all removals and shrinking writes have taken out of the entries. It never falls. */
    public long removedBytes() {
        return removedBytes.sum();
    }

    /** The earliest time of the timers that have been set since the last call, or {@link Long#MAX_VALUE}. */
    public long takeEarliestNewTimerMillis() {
        return earliestNewTimerMillis.get() == Long.MAX_VALUE
                ? Long.MAX_VALUE
                : earliestNewTimerMillis.getAndSet(Long.MAX_VALUE);
    }

    public boolean isClosed() {
        return closed;
    }

    /** Drops every object. */
    @Override
    public void close() {
        closed = true;
        latestSnapshot.abandon();
        decoded.clear();
        entries.close();
    }

    private synchronized void countKeys(int added, CopyOnWriteSnapshot snapshot) {
        keyCount += added;
        if (!snapshot.equals(latestSnapshot)) {
            latestSnapshot.countKeys(added);
        }
    }
}
