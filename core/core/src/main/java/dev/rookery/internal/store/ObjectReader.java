package dev.rookery.internal.store;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the encoded objects of an {@link ObjectStore}. Thread-safe. A read fails with a
 * {@link dev.rookery.internal.codec.CodecException} if it meets a {@link DecodedObject} that cannot be encoded.
 */
public final class ObjectReader {
    /** Receives one encoded object with its key and name. */
    public interface Visitor {
        void visit(String key, String name, ByteSlice encoded);
    }

    /** After this many objects of one key, seeking the next key is cheaper than scanning on. */
    private static final int OBJECTS_BEFORE_SEEK = 8;

    final KeyValueReader entries;
    private final DecodedObjectCache decoded;

    ObjectReader(KeyValueReader entries, DecodedObjectCache decoded) {
        this.entries = entries;
        this.decoded = decoded;
    }

    public @Nullable ByteSlice get(String key, String name) {
        byte[] entry = EntryKeys.object(key, name);
        decoded.writeBack(entry);
        return entries.get(entry);
    }

    /** Whether the key holds anything. */
    public boolean has(String key) {
        return entries.get(EntryKeys.object(key, "")) != null || entries.get(EntryKeys.count(key)) != null;
    }

    /** The objects in the range, by name. */
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        NavigableMap<String, ByteSlice> found = new TreeMap<>();
        String first = range.from().isEmpty() ? "\0" : range.from();
        if (range.limit() > 0 && first.compareTo(range.to()) < 0) {
            byte[] from = EntryKeys.object(key, first);
            byte[] to = EntryKeys.object(key, range.to());
            decoded.writeBack(from, to);
            int nameStart = EntryKeys.object(key, "").length;
            entries.scan(from, to, range.descending(), (entry, value) -> {
                found.put(EntryKeys.nameAt(entry, nameStart), value);
                return found.size() < range.limit();
            });
        }
        return found;
    }

    /** The first {@code limit} keys, from {@code first} on, that pass the filter. */
    public List<String> keys(String first, int limit, Predicate<String> filter) {
        List<String> found = new ArrayList<>();
        byte[] from = limit > 0 ? EntryKeys.object(first, "") : null;
        while (from != null) {
            KeyCollector collector = new KeyCollector(found, limit, filter);
            entries.scan(from, EntryKeys.OBJECTS_END, false, collector);
            from = collector.seek;
        }
        return found;
    }

    /** Visits all keys in order. */
    public void forEachKey(Consumer<String> visitor) {
        keys("", 1, key -> {
            visitor.accept(key);
            return false;
        });
    }

    /** Visits the timers from {@code first} on, or all of them, the earliest first, until the visitor returns false. */
    public void forEachTimer(Timer.@Nullable Due first, Predicate<Timer.Due> visitor) {
        entries.scan(
                first == null ? EntryKeys.TIMERS_START : EntryKeys.timer(first),
                EntryKeys.TIMERS_END,
                false,
                (entry, value) -> visitor.test(EntryKeys.dueOf(entry)));
    }

    /** The timer, or null if a command has since cancelled it or set it to another time. */
    public @Nullable Timer timer(Timer.Due due) {
        Timer timer = Timer.decode(due.name(), entries.get(EntryKeys.object(due.key(), due.name())));
        return timer != null && timer.dueMillis == due.millis() ? timer : null;
    }

    /** Visits one key's objects in the order of their names. */
    public void forEachUnder(String key, Visitor visitor) {
        visit(EntryKeys.object(key, ""), EntryKeys.afterObjectsOf(key), visitor);
    }

    /** Visits all objects in the order of their keys and names. */
    public void forEach(Visitor visitor) {
        visit(EntryKeys.OBJECTS_START, EntryKeys.OBJECTS_END, visitor);
    }

    private void visit(byte[] from, byte[] to, Visitor visitor) {
        decoded.writeBack(from, to);
        entries.scan(from, to, false, (entry, value) -> {
            ObjectId id = EntryKeys.idOf(entry);
            visitor.visit(id.key(), id.name(), value);
            return true;
        });
    }

    private static final class KeyCollector implements KeyValueReader.Visitor {
        private final List<String> found;
        private final int limit;
        private final Predicate<String> filter;
        private @Nullable String lastKey;
        private int objectsOfLastKey;

        /** Where to go on, if the scan has stopped within a key that has many objects. */
        byte @Nullable [] seek;

        KeyCollector(List<String> found, int limit, Predicate<String> filter) {
            this.found = found;
            this.limit = limit;
            this.filter = filter;
        }

        @Override
        public boolean visit(byte[] entry, ByteSlice value) {
            String key = EntryKeys.idOf(entry).key();
            if (!key.equals(lastKey)) {
                lastKey = key;
                objectsOfLastKey = 0;
                if (filter.test(key)) {
                    found.add(key);
                }
            } else if (++objectsOfLastKey == OBJECTS_BEFORE_SEEK) {
                seek = EntryKeys.afterObjectsOf(key);
            }
            return seek == null && found.size() < limit;
        }
    }
}
