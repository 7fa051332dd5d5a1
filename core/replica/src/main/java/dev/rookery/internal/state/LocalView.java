package dev.rookery.internal.state;

import dev.rookery.PRObject;
import dev.rookery.internal.wire.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Changes a partition's own objects in place, and remembers how to take each change back. */
public final class LocalView implements View {
    private final Service service;
    private final Store store;
    private final Capture capture;
    private final List<Event> events;
    private final List<Runnable> undo = new ArrayList<>(2);
    private @Nullable Set<PRObject> changed;

    public LocalView(Service service, Store store, Capture capture, List<Event> events) {
        this.events = events;
        this.service = service;
        this.store = store;
        this.capture = capture;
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
        capture.preserve(key, name, object);
        Runnable own = ownUndo(object);
        if (own != null) {
            undo.add(own);
        } else {
            Bytes before = service.encode(object);
            undo.add(() -> install(key, name, service.decode(before)));
        }
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        PRObject replaced = capture.isOpen() ? store.get(key, name) : null;
        if (replaced != null) {
            capture.preserve(key, name, replaced);
        }
        PRObject previous = install(key, name, object);
        undo.add(() -> store.set(key, name, previous));
    }

    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        return store.scan(key, from, to, limit);
    }

    @Override
    public void emit(Event event) {
        events.add(event);
        undo.add(() -> events.remove(events.size() - 1));
    }

    @Override
    public void undo() {
        try {
            while (!undo.isEmpty()) {
                undo.remove(undo.size() - 1).run();
            }
        } catch (RuntimeException e) {
            throw new Accident("A failed command could not be undone.", e);
        }
    }

    private @Nullable PRObject install(String key, String name, @Nullable PRObject object) {
        if (object != null) {
            capture.exclude(object);
        }
        return store.set(key, name, object);
    }

    private static @Nullable Runnable ownUndo(Resident object) {
        try {
            return object.prepareUndo();
        } catch (RuntimeException e) {
            // Only the object's owner calls it, so the command's other destinations would not fail with it.
            throw new Accident(object.getClass().getName() + ".prepareUndo() failed.", e);
        }
    }
}
