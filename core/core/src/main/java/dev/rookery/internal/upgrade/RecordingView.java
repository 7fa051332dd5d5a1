package dev.rookery.internal.upgrade;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.InPlaceChanges;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Records what a transaction reads, writes and emits under today's rules. A read of another partition's object is a
 * message, which cannot be repeated, so the second run gets its answers from here.
 */
final class RecordingView implements TransactionView {
    private record Scan(String key, NameRange range) {}

    /** Each answer returns what the view returned, or throws what it threw. */
    final Map<ObjectId, Supplier<@Nullable ByteSlice>> gets = new HashMap<>();

    /** The first release's answers included the command's own writes, so each scan of one range has its own. */
    private final Map<Scan, Queue<Supplier<NavigableMap<String, ByteSlice>>>> scans = new HashMap<>();

    /** An encoding is empty where the object was removed. */
    final Map<ObjectId, ByteSlice> writes = new LinkedHashMap<>();

    final List<Event> events = new ArrayList<>();

    /** Why the view refused the transaction's writes, or null. */
    @Nullable
    RuntimeException refusal;

    private final TransactionView view;

    RecordingView(TransactionView view) {
        this.view = view;
    }

    Queue<Supplier<NavigableMap<String, ByteSlice>>> answersTo(String key, NameRange range) {
        return scans.computeIfAbsent(new Scan(key, range), unused -> new ArrayDeque<>());
    }

    boolean isMultiPartition() {
        return !(view instanceof LocalView);
    }

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        ObjectId id = new ObjectId(key, name);
        try {
            ByteSlice encoded = view.get(key, name);
            gets.put(id, () -> encoded);
            return encoded;
        } catch (RuntimeException e) {
            gets.put(id, () -> {
                throw e;
            });
            throw e;
        }
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        Queue<Supplier<NavigableMap<String, ByteSlice>>> answers = answersTo(key, range);
        try {
            NavigableMap<String, ByteSlice> found = view.scan(key, range);
            answers.add(() -> found);
            return new TreeMap<>(found);
        } catch (RuntimeException e) {
            answers.add(() -> {
                throw e;
            });
            throw e;
        }
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        view.set(key, name, encoded);
        writes.put(new ObjectId(key, name), encoded == null ? ByteSlice.EMPTY : encoded);
    }

    @Override
    public void emit(Event event) {
        view.emit(event);
        events.add(event);
    }

    @Override
    public @Nullable InPlaceChanges inPlace() {
        return view.inPlace();
    }

    @Override
    public boolean isLocal(String key) {
        return view.isLocal(key);
    }

    @Override
    public void finish() {
        try {
            view.finish();
        } catch (RuntimeException e) {
            refusal = e;
            throw e;
        }
    }

    @Override
    public void undo() {
        view.undo();
        writes.clear();
        events.clear();
    }
}
