package dev.rookery.internal.store;

import dev.rookery.PRObject;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The named objects of one key. Reading or replacing one is a look-up by hash; only adding, removing and scanning
 * search the sorted names. It has one writer at a time, and may be iterated concurrently.
 */
final class NamedObjects {
    private final Map<String, PRObject> byName = new ConcurrentHashMap<>(1);
    private final NavigableSet<String> names = new ConcurrentSkipListSet<>();

    @Nullable
    PRObject get(String name) {
        return byName.get(name);
    }

    /** Stores an object, or with null removes one. Returns the previous object. */
    @Nullable
    PRObject set(String name, @Nullable PRObject object) {
        PRObject previous = object == null ? byName.remove(name) : byName.put(name, object);
        if (object == null) {
            names.remove(name);
        } else if (previous == null) {
            names.add(name);
        }
        return previous;
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    /** Must not run concurrently with a write. */
    SortedMap<String, PRObject> scan(String from, String to, int limit) {
        SortedMap<String, PRObject> found = new TreeMap<>();
        for (Iterator<String> range = names.subSet(from, to).iterator(); found.size() < limit && range.hasNext(); ) {
            String name = range.next();
            found.put(name, Objects.requireNonNull(byName.get(name)));
        }
        return found;
    }

    /**
     * Visits objects in the order of their names. It visits at least every object that stays stored during the whole
     * iteration.
     */
    void forEach(BiConsumer<String, PRObject> visitor) {
        for (String name : names) {
            PRObject object = byName.get(name);
            if (object != null) {
                visitor.accept(name, object);
            }
        }
    }
}
