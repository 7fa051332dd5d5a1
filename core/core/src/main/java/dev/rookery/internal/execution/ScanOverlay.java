package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.store.NameRange;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The names that a transaction has stored or removed under a key that it scans. It merges them into each scan. */
final class ScanOverlay {
    private final NavigableSet<String> stored = new TreeSet<>();
    private final NavigableSet<String> removed = new TreeSet<>();

    /**
     * The ranges in which the transaction has removed all that the view has: each one's end, by its start. They do not touch. A loop that takes and removes the first object
     * would otherwise scan all the objects that it has removed, again and again.
     */
    private final NavigableMap<String, String> emptied = new TreeMap<>();

    void add(String name, boolean exists) {
        if (!name.isEmpty()) {
            (exists ? stored : removed).add(name);
            (exists ? removed : stored).remove(name);
        }
    }

    /** The objects in the range. Those that the transaction has stored may have any value. */
    NavigableMap<String, ByteSlice> scan(TransactionView view, String key, NameRange range) {
        NameRange rest = withoutEmptyStart(range);
        NavigableMap<String, ByteSlice> found =
                view.scan(key, rest.widen(removed.subSet(rest.from(), rest.to()).size()));
        String lastRemoved = null;
        for (String name : (range.descending() ? found.descendingMap() : found).keySet()) {
            if (!removed.contains(name)) {
                break;
            }
            lastRemoved = name;
        }
        noteEmpty(range, lastRemoved);
        found.keySet().removeIf(removed::contains);
        NavigableSet<String> own = stored.subSet(range.from(), true, range.to(), false);
        (range.descending() ? own.descendingSet() : own)
                .stream().limit(range.limit()).forEach(name -> found.put(name, ByteSlice.EMPTY));
        while (found.size() > range.limit()) {
            found.remove(range.descending() ? found.firstKey() : found.lastKey());
        }
        return found;
    }

    /** The first name in the range's direction under which the transaction has stored an object, or null. */
    @Nullable
    String firstStored(NameRange range) {
        String name = range.descending() ? stored.lower(range.to()) : stored.ceiling(range.from());
        return name != null && range.contains(name) ? name : null;
    }

    private NameRange withoutEmptyStart(NameRange range) {
        String from = range.from();
        String to = range.to();
        Map.Entry<String, String> empty = range.descending() ? emptied.lowerEntry(to) : emptied.floorEntry(from);
        if (empty != null && range.descending() && to.compareTo(empty.getValue()) <= 0) {
            to = max(empty.getKey(), from);
        } else if (empty != null && !range.descending() && from.compareTo(empty.getValue()) < 0) {
            from = empty.getValue().compareTo(to) < 0 ? empty.getValue() : to;
        }
        return new NameRange(from, to, range.limit(), range.descending());
    }

    private void noteEmpty(NameRange range, @Nullable String lastRemoved) {
        if (lastRemoved == null) {
            return;
        }
        String from = range.descending() ? lastRemoved : range.from();
        String to = range.descending() ? range.to() : lastRemoved + '\0';
        Map.Entry<String, String> before = emptied.floorEntry(from);
        from = before != null && before.getValue().compareTo(from) >= 0 ? before.getKey() : from;
        Map<String, String> touched = emptied.subMap(from, true, to, true);
        to = touched.values().stream().reduce(to, ScanOverlay::max);
        touched.clear();
        emptied.put(from, to);
    }

    private static String max(String a, String b) {
        return a.compareTo(b) > 0 ? a : b;
    }
}
