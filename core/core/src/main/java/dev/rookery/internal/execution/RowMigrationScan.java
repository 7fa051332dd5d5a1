package dev.rookery.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.store.ObjectReader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Goes through a store, key by key, and works out the rows that replace the objects of migrated classes. */
public final class RowMigrationScan {
    private static final int KEYS_PER_PAGE = 1024;

    /** Takes the rows that replace some of one key's objects. It may write them to the store. */
    public interface Sink {
        void replace(String key, Set<String> oldNames, Map<String, ByteSlice> rows);
    }

    private RowMigrationScan() {}

    /** It may wait for the disk. A {@link ReplicaFatalError} says that a migration throws, or would replace a row. */
    public static void run(CommandExecutor executor, ObjectReader store, Sink sink) {
        List<String> page = store.keys("", KEYS_PER_PAGE, key -> true);
        while (!page.isEmpty()) {
            page.forEach(key -> migrate(executor.declared(), store, key, sink));
            page = store.keys(page.get(page.size() - 1) + '\0', KEYS_PER_PAGE, key -> true);
        }
    }

    /** Why {@link #run} would fail. */
    public static List<String> problems(CommandExecutor executor, ObjectReader store) {
        try {
            run(executor, store, (key, oldNames, rows) -> {});
            return List.of();
        } catch (ReplicaFatalError e) {
            return List.of(String.valueOf(e.getMessage()));
        }
    }

    private static void migrate(TypeRegistry declarations, ObjectReader store, String key, Sink sink) {
        Map<String, ByteSlice> old = new TreeMap<>();
        store.forEachUnder(key, (sameKey, name, encoded) -> {
            if (declarations.migrations().appliesTo(name, encoded)) {
                old.put(name, encoded);
            }
        });
        Map<String, ByteSlice> rows = new TreeMap<>();
        old.forEach((name, encoded) -> requireNonNull(
                        declarations.migrations().rowsOf(declarations, key, name, encoded))
                .forEach((rowName, row) -> {
                    if (rows.put(rowName, row) != null || store.get(key, rowName) != null) {
                        throw new ReplicaFatalError(RowMigrations.collision(key, rowName), null);
                    }
                }));
        if (!old.isEmpty()) {
            sink.replace(key, old.keySet(), rows);
        }
    }
}
