package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.store.DecodedObject;
import dev.rookery.internal.store.DecodedObjectCache;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One transaction's use of the objects that stay decoded, and the undo log of its changes to them. */
public final class InPlaceChanges {
    private record Change(DecodedObject object, Runnable undo) {}

    private final DecodedObjectCache cache;
    private final CopyOnWriteSnapshot snapshot;
    private final Set<DecodedObject> used = new LinkedHashSet<>();
    private final List<Change> changes = new ArrayList<>(1);

    InPlaceChanges(DecodedObjectCache cache, CopyOnWriteSnapshot snapshot) {
        this.cache = cache;
        this.snapshot = snapshot;
    }

    @Nullable
    DecodedObject find(String key, String name) {
        DecodedObject found = cache.get(key, name);
        if (found != null) {
            used.add(found);
        }
        return found;
    }

    /** Takes an object that was not in the cache, and has just been decoded from these bytes. */
    DecodedObject add(String key, String name, PRObject object, ByteSlice stored) {
        DecodedObject added = cache.wrap(key, name, object, stored);
        used.add(added);
        return added;
    }

    /**
     * Prepares for the handler's first change to the object. If the object offers no undo this time, it leaves the cache
     * and this returns false: it is then the transaction's own copy.
     */
    boolean beginChange(DecodedObject decoded) {
        Runnable undo = undoOf(decoded.object());
        if (undo == null) {
            cache.evict(decoded);
            used.remove(decoded);
            return false;
        }
        // Recorded first, since a handler's stack can overflow at any call.
        changes.add(new Change(decoded, undo));
        decoded.beginChange(snapshot);
        return true;
    }

    void undo() {
        try {
            while (!changes.isEmpty()) {
                Change change = changes.remove(changes.size() - 1);
                change.undo().run();
                change.object().endChange();
            }
        } catch (RuntimeException | Error e) {
            throw new ReplicaFatalError("A failed command could not be undone.", e);
        }
    }

    public boolean hasChanges() {
        return !changes.isEmpty();
    }

    /** Whether the object is one of those that stay decoded. */
    @SuppressWarnings("ReferenceEquality")
    boolean uses(PRObject object) {
        return used.stream().anyMatch(decoded -> decoded.object() == object);
    }

    /** Call if the transaction replaces or removes the object. It must not return to the cache. */
    void forget(DecodedObject decoded) {
        used.remove(decoded);
    }

    /** Call after the transaction's other writes have been stored. */
    void commit() {
        changes.forEach(change -> change.object().endChange());
        changes.clear();
        used.forEach(cache::keep);
        used.clear();
    }

    static @Nullable Runnable undoOf(ObjectHeader object) {
        try {
            return object.prepareUndo();
        } catch (RuntimeException e) {
            throw new ReplicaFatalError(object.getClass().getName() + ".prepareUndo() failed.", e);
        }
    }
}
