package dev.rookery.scheduling;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a command reads and writes. Immutable.
 *
 * <p>The key is the unit of conflict: two footprints conflict when they share a key that at least one of them writes.
 * An entry may narrow a key to one of the named objects under it, which limits what the command may reach, and tells
 * another partition what to send ahead. Writing includes reading.
 */
public final class Footprint {
    /** One declared access: to the object {@code name} under {@code key}, or to the whole key if the name is null. */
    public record Entry(String key, @Nullable String name, boolean writes) {
        public Entry {
            Objects.requireNonNull(key, "a footprint's key must not be null");
        }

        @Override
        public String toString() {
            return (writes ? "writes " : "reads ") + key + (name == null ? "" : "/" + name);
        }
    }

    /** Sorts a key's entries together, with the whole key first, and a write before a read of the same object. */
    private static final Comparator<Entry> ORDER = (a, b) -> {
        int order = a.key().compareTo(b.key());
        if (order == 0) {
            order = compareNames(a.name(), b.name());
        }
        return order == 0 ? Boolean.compare(b.writes(), a.writes()) : order;
    };

    private static final Footprint EVERYTHING = new Footprint(List.of(), List.of(), true, true);
    private static final Footprint READS_EVERYTHING = new Footprint(List.of(), List.of(), true, false);

    private final List<Entry> entries;
    /** One entry for each distinct key; it writes if any entry of that key does. */
    private final List<Entry> keys;

    private final boolean everything;
    private final boolean writes;

    private Footprint(List<Entry> entries, List<Entry> keys, boolean everything, boolean writes) {
        this.entries = entries;
        this.keys = keys;
        this.everything = everything;
        this.writes = writes;
    }

    /** Writes every key: always correct, and never parallel. */
    public static Footprint everything() {
        return EVERYTHING;
    }

    /** Reads every key. */
    public static Footprint readsEverything() {
        return READS_EVERYTHING;
    }

    public static Footprint reads(String... keys) {
        return wholeKeys(keys, false);
    }

    public static Footprint reads(Collection<String> keys) {
        return wholeKeys(keys.toArray(new String[0]), false);
    }

    public static Footprint writes(String... keys) {
        return wholeKeys(keys, true);
    }

    public static Footprint writes(Collection<String> keys) {
        return wholeKeys(keys.toArray(new String[0]), true);
    }

    /** Reads one named object under a key. */
    public static Footprint readsObject(String key, String name) {
        return of(new Entry(key, Objects.requireNonNull(name), false));
    }

    /** Writes one named object under a key. */
    public static Footprint writesObject(String key, String name) {
        return of(new Entry(key, Objects.requireNonNull(name), true));
    }

    /** The footprint of these entries, in any order. With none, it conflicts only with {@link #everything()}. */
    public static Footprint of(Entry... entries) {
        return normalized(entries.length == 1 ? entries : entries.clone());
    }

    /** The union of both. Reading everything and writing something widens to writing everything. */
    public Footprint and(Footprint other) {
        if (everything || other.everything) {
            return writes || other.writes ? EVERYTHING : READS_EVERYTHING;
        }
        return normalized(
                Stream.concat(entries.stream(), other.entries.stream()).toArray(Entry[]::new));
    }

    /** Whether it covers every key. It then lists no keys and no entries. */
    public boolean coversEverything() {
        return everything;
    }

    public boolean isReadOnly() {
        return !writes;
    }

    /** The number of distinct keys that it lists. */
    public int keyCount() {
        return keys.size();
    }

    /** The distinct key at {@code index}, in ascending order. */
    public String key(int index) {
        return keys.get(index).key();
    }

    /** Whether it writes anything under the distinct key at {@code index}. */
    public boolean writesKey(int index) {
        return keys.get(index).writes();
    }

    /** The entries, sorted by key and name, without repeats. */
    public List<Entry> entries() {
        return entries;
    }

    /** Whether it allows that access: to one object, or to the whole key if the name is null. */
    public boolean allows(String key, @Nullable String name, boolean write) {
        if (everything) {
            return writes || !write;
        }
        int first = firstAtOrAfter(key, null, 0);
        return lists(first, key, null, write)
                || (name != null && lists(firstAtOrAfter(key, name, first), key, name, write));
    }

    /** Whether the order of two commands with these footprints can matter. */
    public boolean conflictsWith(Footprint other) {
        if ((everything && writes) || (other.everything && other.writes)) {
            return true;
        }
        if (everything || other.everything || !(writes || other.writes)) {
            return writes || other.writes;
        }
        int mine = 0;
        int theirs = 0;
        while (mine < keys.size() && theirs < other.keys.size()) {
            int order = key(mine).compareTo(other.key(theirs));
            if (order == 0 && (writesKey(mine) || other.writesKey(theirs))) {
                return true;
            }
            mine += order <= 0 ? 1 : 0;
            theirs += order >= 0 ? 1 : 0;
        }
        return false;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Footprint that
                && everything == that.everything
                && writes == that.writes
                && entries.equals(that.entries);
    }

    @Override
    public int hashCode() {
        return 4 * entries.hashCode() + (everything ? 2 : 0) + (writes ? 1 : 0);
    }

    @Override
    public String toString() {
        if (everything) {
            return writes ? "[writes everything]" : "[reads everything]";
        }
        return entries.stream().map(Entry::toString).collect(Collectors.joining(", ", "[", "]"));
    }

    /** Of two entries for one object, only the one that writes is kept. */
    private boolean lists(int index, String key, @Nullable String name, boolean write) {
        if (index == entries.size()) {
            return false;
        }
        Entry entry = entries.get(index);
        return entry.key().equals(key) && Objects.equals(entry.name(), name) && (entry.writes() || !write);
    }

    private int firstAtOrAfter(String key, @Nullable String name, int from) {
        int low = from;
        int high = entries.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = entries.get(middle).key().compareTo(key);
            if ((order == 0 ? compareNames(entries.get(middle).name(), name) : order) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static int compareNames(@Nullable String a, @Nullable String b) {
        return a == null || b == null ? Boolean.compare(a != null, b != null) : a.compareTo(b);
    }

    private static Footprint wholeKeys(String[] keys, boolean writes) {
        Entry[] entries = new Entry[keys.length];
        Arrays.setAll(entries, i -> new Entry(keys[i], null, writes));
        return normalized(entries);
    }

    private static Footprint normalized(Entry[] entries) {
        if (entries.length == 1) {
            List<Entry> only = List.of(entries[0]);
            return new Footprint(only, only, false, entries[0].writes());
        }
        Arrays.sort(entries, ORDER);
        List<Entry> distinct = new ArrayList<>(entries.length);
        List<Entry> keys = new ArrayList<>(entries.length);
        boolean writes = false;
        Entry previous = null;
        for (Entry entry : entries) {
            if (previous == null || !previous.key().equals(entry.key())) {
                keys.add(entry);
            } else if (Objects.equals(previous.name(), entry.name())) {
                continue;
            } else if (entry.writes()) {
                keys.set(keys.size() - 1, entry);
            }
            distinct.add(entry);
            writes |= entry.writes();
            previous = entry;
        }
        return new Footprint(List.copyOf(distinct), List.copyOf(keys), false, writes);
    }
}
