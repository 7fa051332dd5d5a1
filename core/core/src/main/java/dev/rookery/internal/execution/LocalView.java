package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.store.ObjectStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Changes a partition's own objects in place, and keeps an undo log. Each undo action is recorded before its change,
 * since a handler's stack can overflow at any call.
 */
public final class LocalView implements TransactionView {
    /** An entry of the undo log. The key is null if the change does not count in the {@link #effect}. */
    private record Change(@Nullable String key, String name, Runnable undo) {}

    private final CommandExecutor executor;
    private final ObjectStore store;
    private final CopyOnWriteSnapshot snapshot;
    private final List<Event> events;
    private final List<Change> changes = new ArrayList<>(2);
    private @Nullable Set<PRObject> changed;

    public LocalView(CommandExecutor executor, ObjectStore store, CopyOnWriteSnapshot snapshot, List<Event> events) {
        this.events = events;
        this.executor = executor;
        this.store = store;
        this.snapshot = snapshot;
    }

    @Override
    public @Nullable PRObject get(String key, String name) {
        return store.get(key, name);
    }

    @Override
    public void beforeChange(String key, String name, PRObject object) {
        if (changed == null) {
            changed = Collections.newSetFromMap(new IdentityHashMap<>(2));
        }
        if (!changed.add(object)) {
            return;
        }
        snapshot.preserve(key, name, object);
        Runnable own = ownUndo(object);
        if (own != null) {
            changes.add(new Change(null, name, own));
        } else {
            ByteSlice before = executor.encode(object);
            changes.add(new Change(key, name, () -> install(key, name, executor.decode(before))));
        }
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        PRObject previous = store.get(key, name);
        if (previous != null) {
            snapshot.preserve(key, name, previous);
        }
        changes.add(new Change(key, name, () -> store.set(key, name, previous)));
        install(key, name, object);
    }

    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        return store.scan(key, from, to, limit);
    }

    @Override
    public void emit(Event event) {
        int before = events.size();
        changes.add(
                new Change(null, "", () -> events.subList(before, events.size()).clear()));
        events.add(event);
    }

    @Override
    public void undo() {
        try {
            while (!changes.isEmpty()) {
                changes.remove(changes.size() - 1).undo().run();
            }
        } catch (RuntimeException | Error e) {
            throw new ReplicaFatalError("A failed command could not be undone.", e);
        }
    }

    /**
     * A hash of the objects that the transaction has changed. Objects with their own undo are left out, since they have
     * it to avoid an encoding on each write.
     */
    public long effect() {
        long sum = 0;
        for (Change change : changes) {
            String key = change.key();
            if (key != null) {
                sum += Hashes.of(key, change.name(), encodingOf(store.get(key, change.name())));
            }
        }
        return sum;
    }

    private ByteSlice encodingOf(@Nullable PRObject object) {
        try {
            return object == null ? ByteSlice.EMPTY : executor.encode(object);
        } catch (CodecException reportedByTheNextSnapshot) {
            return ByteSlice.EMPTY;
        }
    }

    private void install(String key, String name, @Nullable PRObject object) {
        if (object != null) {
            snapshot.exclude(object);
        }
        store.set(key, name, object);
    }

    private static @Nullable Runnable ownUndo(ObjectHeader object) {
        try {
            return object.prepareUndo();
        } catch (RuntimeException e) {
            // Only the partition that owns the object calls prepareUndo, so the command would not fail at its other
            // destinations.
            throw new ReplicaFatalError(object.getClass().getName() + ".prepareUndo() failed.", e);
        }
    }
}
