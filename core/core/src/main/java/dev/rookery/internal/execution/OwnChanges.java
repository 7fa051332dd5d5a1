package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.store.NameRange;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The names that a transaction has stored or removed under a key that it scans. It merges them into each scan. */
final class OwnChanges {
    private final NavigableSet<String> stored = new TreeSet<>();
    private final NavigableSet<String> removed = new TreeSet<>();

    /**
     * A range in which the transaction has removed all that the view has. A loop that takes and removes the first object
     * would otherwise scan all the objects that it has removed, again and again.
     */
    private String emptyFrom = "";

    private String emptyTo = "";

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
        if (range.descending() && emptyFrom.compareTo(to) < 0 && to.compareTo(emptyTo) <= 0) {
            to = emptyFrom.compareTo(from) > 0 ? emptyFrom : from;
        } else if (!range.descending() && emptyFrom.compareTo(from) <= 0 && from.compareTo(emptyTo) < 0) {
            from = emptyTo.compareTo(to) < 0 ? emptyTo : to;
        }
        return new NameRange(from, to, range.limit(), range.descending());
    }

    private void noteEmpty(NameRange range, @Nullable String lastRemoved) {
        if (lastRemoved != null) {
            emptyFrom = range.descending() ? lastRemoved : range.from();
            emptyTo = range.descending() ? range.to() : lastRemoved + '\0';
        }
    }
}
