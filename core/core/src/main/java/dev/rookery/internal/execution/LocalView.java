package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.ObjectStore;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a partition's own objects, and buffers a transaction's writes to them until {@link #commit}. */
public final class LocalView implements TransactionView {
    private final ObjectStore store;
    private final ObjectReader reader;
    private final CopyOnWriteSnapshot snapshot;
    private final List<ObjectStore.Write> writes = new ArrayList<>(2);
    private List<Event> events = List.of();
    private @Nullable InPlaceChanges inPlace;
    private boolean changesInPlace = true;
    private long effect;
    private @Nullable Consumer<String> keyCheck;

    /** A view for commands that run one after the other, off the event loop. */
    public LocalView(ObjectStore store) {
        this(store, store.reader(), store.latestSnapshot());
    }

    /** See {@link ObjectStore#write} for the parameters. */
    public LocalView(ObjectStore store, ObjectReader reader, CopyOnWriteSnapshot snapshot) {
        this.store = store;
        this.reader = reader;
        this.snapshot = snapshot;
    }

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        try {
            return reader.get(key, name);
        } catch (UncheckedIOException e) {
            throw storageFault(e);
        }
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        try {
            return reader.scan(key, range);
        } catch (UncheckedIOException e) {
            throw storageFault(e);
        }
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        if (keyCheck != null) {
            keyCheck.accept(key);
        }
        writes.add(new ObjectStore.Write(key, name, encoded));
    }

    @Override
    public void replace(String key, String name, ByteSlice given, ByteSlice encoded) {
        writes.add(ObjectStore.Write.replacing(key, name, given, encoded));
    }

    @Override
    public void emit(Event event) {
        events = events.isEmpty() ? new ArrayList<>() : events;
        events.add(event);
    }

    /** Has {@link #set} pass each key to the check, which refuses the write by throwing. */
    public void checkWrittenKeys(Consumer<String> check) {
        keyCheck = check;
    }

    /** Has the transaction decode every object, and encode all that it writes. Returns this view. */
    public LocalView withoutInPlaceChanges() {
        changesInPlace = false;
        return this;
    }

    @Override
    public @Nullable InPlaceChanges inPlace() {
        if (inPlace == null && changesInPlace) {
            inPlace = new InPlaceChanges(store.decoded(), snapshot);
        }
        return inPlace;
    }

    @Override
    public void undo() {
        writes.clear();
        events = List.of();
        if (inPlace != null) {
            inPlace.undo();
        }
    }

    /** Stores the buffered writes. If it throws a {@link dev.rookery.internal.store.NotCachedError}, they can still be undone. */
    public void commit() {
        // Changes in place wait for room in the store too.
        if (!writes.isEmpty() || (inPlace != null && inPlace.hasChanges())) {
            store.write(writes, reader, snapshot);
            for (int i = 0; i < writes.size(); i++) {
                ObjectStore.Write write = writes.get(i);
                effect += Hashes.of(
                        write.key(), write.name(), write.encoded() == null ? ByteSlice.EMPTY : write.encoded());
            }
            writes.clear();
        }
        if (inPlace != null) {
            effect += inPlace.hasChanges() ? 1 : 0;
            inPlace.commit();
        }
    }

    /** Visits the key of each write that is still buffered. */
    public void forEachWrittenKey(Consumer<String> visitor) {
        writes.forEach(write -> visitor.accept(write.key()));
    }

    public List<Event> events() {
        return events;
    }

    /** A hash of the committed writes. Changes in place are not encoded, so it shows only that there are some. */
    public long effect() {
        return effect;
    }

    /** A fault of this replica's disk must never become a command's result. */
    static ReplicaFatalError storageFault(UncheckedIOException cause) {
        return new ReplicaFatalError(String.valueOf(cause.getMessage()), cause);
    }
}
