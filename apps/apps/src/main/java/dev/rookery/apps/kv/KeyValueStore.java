package dev.rookery.apps.kv;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.internal.apps.Require;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A key holds a value, and apart from that any number of rows, sorted by name. A missing value reads as null. Every
 * command is atomic, wherever its keys live.
 */
public final class KeyValueStore extends StateMachine {
    /** Gives the value. */
    public record Get(String key) implements Command<@Nullable String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Sets the value, and gives the one before. */
    public record Put(String key, String value) implements Command<@Nullable String> {
        public Put {
            requireNonNull(value, "value");
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Removes the value, and gives it. The key's rows stay. */
    public record Delete(String key) implements Command<@Nullable String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Adds to the end of the value, which starts empty, and gives the value after. */
    public record Append(String key, String value) implements Command<String> {
        public Append {
            requireNonNull(value, "value");
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Sets the value if it is {@code expect}, where null stands for a missing one, and tells whether it did. */
    public record CompareAndSet(String key, @Nullable String expect, String value) implements Command<Boolean> {
        public CompareAndSet {
            requireNonNull(value, "value");
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Gives the values, in the order of the keys. */
    public record MultiGet(List<String> keys) implements Independent<@Nullable String, List<@Nullable String>> {
        public MultiGet {
            keys = List.copyOf(keys);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }

        @Override
        public List<@Nullable String> combine(SortedMap<String, @Nullable String> parts) {
            List<@Nullable String> values = new ArrayList<>(keys.size());
            keys.forEach(key -> values.add(parts.get(key)));
            return values;
        }
    }

    /** Sets many values, all or none: the constructor checks every entry, also in each replica, so no step can fail. */
    public record MultiPut(SortedMap<String, String> entries) implements Independent<@Nullable Void, @Nullable Void> {
        public MultiPut {
            entries = sortedCopy(entries);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(entries.keySet());
        }

        @Override
        @SuppressWarnings("NullAway") // NullAway does not see that the result type is nullable.
        public @Nullable Void combine(SortedMap<String, @Nullable Void> parts) {
            return null;
        }
    }

    /** Exchanges two values, missing ones too, and gives both as they are after. */
    public record Swap(String first, String second) implements Command<List<@Nullable String>> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(first, second);
        }
    }

    /** Sets some rows of a key, and leaves the others. */
    public record PutRows(String key, SortedMap<String, String> rows) implements Command<Void> {
        public PutRows {
            rows = sortedCopy(rows);
            requireRowNames(rows.keySet());
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Gives those of the named rows that exist. */
    public record GetRows(String key, List<String> names) implements Command<SortedMap<String, String>> {
        public GetRows {
            names = List.copyOf(names);
            requireRowNames(names);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /**
     * Gives the first {@code limit} rows from the name {@code from} up to, but without, the name {@code to}. An empty
     * {@code from} starts at the first row, and a null {@code to} goes to the end.
     */
    public record Scan(String key, String from, @Nullable String to, int limit)
            implements Command<SortedMap<String, String>> {
        public Scan {
            requireNonNull(from, "from");
            Require.that(limit >= 0, "A scan's limit must not be negative.");
        }

        /** Gives every row of the key. */
        public static Scan all(String key) {
            return new Scan(key, "", null, Integer.MAX_VALUE);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Removes those of the named rows that exist. */
    public record DeleteRows(String key, List<String> names) implements Command<Void> {
        public DeleteRows {
            names = List.copyOf(names);
            requireRowNames(names);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Removes every row of the key. Its value stays. */
    public record ClearRows(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** A value or a row. It is replaced and never changed, so undo needs no copy. */
    static final class Value extends PRObject {
        private String text = "";

        static Value of(String text) {
            Value value = new Value();
            value.text = text;
            return value;
        }
    }

    public KeyValueStore() {
        stores(Value.class);
        on(Get.class, get -> valueOf(get.key()));
        on(Put.class, put -> replace(put.key(), put.value()));
        on(Delete.class, delete -> replace(delete.key(), null));
        on(Append.class, this::append);
        on(CompareAndSet.class, this::compareAndSet);
        onEachKey(MultiGet.class, (get, key) -> valueOf(key));
        onEachKey(MultiPut.class, this::putEntry);
        on(Swap.class, this::swap);
        onVoid(PutRows.class, put -> put.rows().forEach((name, text) -> put(put.key(), name, Value.of(text))));
        on(GetRows.class, this::getRows);
        on(Scan.class, this::scanRows);
        onVoid(DeleteRows.class, delete -> delete.names().forEach(name -> delete(delete.key(), name)));
        onVoid(
                ClearRows.class,
                clear -> scanRows(Scan.all(clear.key())).keySet().forEach(name -> delete(clear.key(), name)));
    }

    private @Nullable String valueOf(String key) {
        Value value = read(Value.class, key);
        return value == null ? null : value.text;
    }

    private @Nullable Void putEntry(MultiPut put, String key) {
        put(key, Value.of(requireNonNull(put.entries().get(key))));
        return null;
    }

    /** Sets or removes a value, and returns the one before. */
    private @Nullable String replace(String key, @Nullable String text) {
        String before = valueOf(key);
        if (text == null) {
            delete(key);
        } else {
            put(key, Value.of(text));
        }
        return before;
    }

    private String append(Append append) {
        String after = Objects.requireNonNullElse(valueOf(append.key()), "") + append.value();
        put(append.key(), Value.of(after));
        return after;
    }

    private boolean compareAndSet(CompareAndSet cas) {
        boolean matches = Objects.equals(valueOf(cas.key()), cas.expect());
        if (matches) {
            put(cas.key(), Value.of(cas.value()));
        }
        return matches;
    }

    private List<@Nullable String> swap(Swap swap) {
        replace(swap.first(), replace(swap.second(), valueOf(swap.first())));
        return Arrays.asList(valueOf(swap.first()), valueOf(swap.second()));
    }

    private SortedMap<String, String> getRows(GetRows get) {
        SortedMap<String, String> rows = new TreeMap<>();
        for (String name : get.names()) {
            Value row = read(Value.class, get.key(), name);
            if (row != null) {
                rows.put(name, row.text);
            }
        }
        return rows;
    }

    private SortedMap<String, String> scanRows(Scan scan) {
        SortedMap<String, String> rows = new TreeMap<>();
        scan(Value.class, scan.key(), scan.from(), scan.to(), scan.limit())
                .forEach((name, row) -> rows.put(name, row.text));
        return rows;
    }

    private static SortedMap<String, String> sortedCopy(Map<String, String> entries) {
        SortedMap<String, String> copy = new TreeMap<>();
        entries.forEach((name, text) -> copy.put(name, requireNonNull(text, "value")));
        return Collections.unmodifiableSortedMap(copy);
    }

    /** The empty name is where the key's own value lives. */
    private static void requireRowNames(Collection<String> names) {
        Require.that(!names.contains(""), "A row's name must not be empty.");
    }
}
