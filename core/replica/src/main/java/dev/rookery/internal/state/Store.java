package dev.rookery.internal.state;

import dev.rookery.PRObject;
import java.util.Iterator;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * A partition's objects. The scheduler lets one writer at a time reach a key; the maps are concurrent because different
 * keys are written at once, and a {@link Capture} walks them meanwhile.
 */
public final class Store {
    /** Takes one object and its place. */
    public interface Visitor {
        void visit(String key, String name, PRObject object);
    }

    private final ConcurrentMap<String, PRObject> own = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, ConcurrentNavigableMap<String, PRObject>> named = new ConcurrentHashMap<>();

    public @Nullable PRObject get(String key, String name) {
        if (name.isEmpty()) {
            return own.get(key);
        }
        Map<String, PRObject> objects = named.get(key);
        return objects == null ? null : objects.get(name);
    }

    /** Stores an object, or with null removes one. Returns what was there. */
    public @Nullable PRObject set(String key, String name, @Nullable PRObject object) {
        if (name.isEmpty()) {
            return object == null ? own.remove(key) : own.put(key, object);
        }
        Map<String, PRObject> objects = named.computeIfAbsent(key, unused -> new ConcurrentSkipListMap<>());
        PRObject previous = object == null ? objects.remove(name) : objects.put(name, object);
        if (objects.isEmpty()) {
            named.remove(key);
        }
        return previous;
    }

    SortedMap<String, PRObject> scan(String key, String from, @Nullable String to, int limit) {
        SortedMap<String, PRObject> found = new TreeMap<>();
        ConcurrentNavigableMap<String, PRObject> objects = named.get(key);
        if (objects != null) {
            Iterator<Map.Entry<String, PRObject>> range = (to == null
                            ? objects.tailMap(from)
                            : objects.subMap(from, to))
                    .entrySet()
                    .iterator();
            while (found.size() < limit && range.hasNext()) {
                Map.Entry<String, PRObject> next = range.next();
                found.put(next.getKey(), next.getValue());
            }
        }
        return found;
    }

    /** Visits at least every object that stays in its place for the whole walk. */
    void forEach(Visitor visitor) {
        own.forEach((key, object) -> visitor.visit(key, "", object));
        named.forEach((key, objects) -> objects.forEach((name, object) -> visitor.visit(key, name, object)));
    }
}
