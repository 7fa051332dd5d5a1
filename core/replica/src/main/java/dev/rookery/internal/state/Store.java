package dev.rookery.internal.state;

import dev.rookery.PRObject;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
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

    /** When a timer is due, and its place. */
    public record Due(long millis, String key, String name) {}

    private final ConcurrentNavigableMap<Due, Timer> timers = new ConcurrentSkipListMap<>(
            Comparator.comparingLong(Due::millis).thenComparing(Due::key).thenComparing(Due::name));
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
        if (previous instanceof Timer timer) {
            timers.remove(new Due(timer.dueMillis, key, name));
        }
        if (object instanceof Timer timer) {
            timers.put(new Due(timer.dueMillis, key, name), timer);
        }
        return previous;
    }

    /** About how many keys hold objects. */
    public long size() {
        return (long) own.size() + named.size();
    }

    /** The earliest comes first. Any thread may read it, and sees also the timers of commands that may yet be undone. */
    public SortedMap<Due, Timer> timers() {
        return timers;
    }

    /** The first {@code limit} keys, from {@code first} on, that pass the filter. Nobody may write meanwhile. */
    List<String> keys(String first, int limit, Predicate<String> filter) {
        TreeSet<String> lowest = new TreeSet<>();
        Stream.concat(own.keySet().stream(), named.keySet().stream()).forEach(key -> {
            if (limit > 0
                    && key.compareTo(first) >= 0
                    && (lowest.size() < limit || key.compareTo(lowest.last()) < 0)
                    && filter.test(key)) {
                lowest.add(key);
                if (lowest.size() > limit) {
                    lowest.pollLast();
                }
            }
        });
        return List.copyOf(lowest);
    }

    SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        SortedMap<String, PRObject> found = new TreeMap<>();
        ConcurrentNavigableMap<String, PRObject> objects = named.get(key);
        if (objects != null) {
            Iterator<Map.Entry<String, PRObject>> range =
                    objects.subMap(from, to).entrySet().iterator();
            while (found.size() < limit && range.hasNext()) {
                Map.Entry<String, PRObject> next = range.next();
                found.put(next.getKey(), next.getValue());
            }
        }
        return found;
    }

    /** Visits one key's objects. Nobody may write the key meanwhile. */
    public void forEachUnder(String key, Visitor visitor) {
        PRObject object = own.get(key);
        if (object != null) {
            visitor.visit(key, "", object);
        }
        Map<String, PRObject> objects = named.get(key);
        if (objects != null) {
            objects.forEach((name, next) -> visitor.visit(key, name, next));
        }
    }

    /** Visits at least every object that stays in its place for the whole walk. */
    public void forEach(Visitor visitor) {
        own.forEach((key, object) -> visitor.visit(key, "", object));
        named.forEach((key, objects) -> objects.forEach((name, object) -> visitor.visit(key, name, object)));
    }
}
