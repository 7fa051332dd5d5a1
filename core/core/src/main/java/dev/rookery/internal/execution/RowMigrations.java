package dev.rookery.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.Row;
import dev.rookery.RowMigration;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.codec.TypeGraphBuilder;
import dev.rookery.internal.codec.UnknownFields;
import dev.rookery.internal.schema.Declaration;
import dev.rookery.internal.table.NameFormat;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A service's {@link RowMigration}s. They apply only outside tables, and handlers never see the old classes, so an old
 * class may have the wire name of a row's class.
 */
final class RowMigrations {
    private record Declared<O, N, R>(Class<O> oldType, NameFormat<N> format, RowMigration<O, N, R> migration) {
        Map<String, ByteSlice> apply(TypeRegistry declarations, String key, String name, ByteSlice fields) {
            O old = oldType.cast(TypeCodec.stored(oldType).decodeObject(fields, null, UnknownFields.REFUSE));
            Map<String, ByteSlice> rows = new LinkedHashMap<>();
            for (Row<N, R> row : migration.rows(key, name, old)) {
                String rowName = format.encode(row.name());
                Object value = requireNonNull(row.value(), "row");
                ByteSlice encoded =
                        declarations.stored(value.getClass()).codec().encodeChecked(value, null);
                if (rows.put(rowName, encoded) != null) {
                    throw new IllegalStateException(collision(key, rowName));
                }
            }
            return rows;
        }
    }

    private final Map<String, Declared<?, ?, ?>> byWireName = new HashMap<>();
    private final Set<String> tables = new HashSet<>();

    static String collision(String key, String rowName) {
        return "Two rows would be stored at " + Transaction.describe(key, rowName)
                + "; the migration must give each row a name that no other has.";
    }

    <O extends PRObject, N, R> void declare(Class<O> oldType, NameFormat<N> format, RowMigration<O, N, R> migration) {
        TypeCodec codec = TypeCodec.stored(oldType);
        codec.objectsWithin().forEach((held, field) -> {
            throw new IllegalArgumentException(field + " refers to the PRObject " + held.getSimpleName()
                    + ", which a migration cannot follow; move such objects with a command.");
        });
        Declared<O, N, R> declared = new Declared<>(oldType, format, requireNonNull(migration, "migration"));
        if (byWireName.putIfAbsent(codec.name(), declared) != null) {
            throw new IllegalArgumentException(
                    "The wire name " + MessageText.quote(codec.name()) + " has two migrations; remove one.");
        }
        tables.add(format.table());
    }

    /** Otherwise the objects that handlers store would stay beside the rows, until a restore turned them into rows. */
    void requireNotStored(Predicate<String> isStoredOutsideTables) {
        for (String wireName : byWireName.keySet()) {
            if (isStoredOutsideTables.test(wireName)) {
                throw new IllegalArgumentException("The service both stores and migrates objects with the wire name "
                        + MessageText.quote(wireName) + "; remove the call of stores(...) with that class.");
            }
        }
    }

    boolean isEmpty() {
        return byWireName.isEmpty();
    }

    /** Whether a migration could give a row this stored name. */
    boolean mayWrite(String name) {
        return tables.contains(RowNames.tableOf(name));
    }

    boolean appliesTo(String name, ByteSlice encoded) {
        return !isEmpty() && RowNames.tableOf(name) == null && byWireName.containsKey(new Decoder(encoded).text());
    }

    /** The encoded rows that replace an object, by stored name, or null if the object has no migration. */
    @Nullable
    Map<String, ByteSlice> rowsOf(TypeRegistry declarations, String key, String name, ByteSlice encoded) {
        if (isEmpty() || RowNames.tableOf(name) != null) {
            return null;
        }
        Decoder in = new Decoder(encoded);
        Declared<?, ?, ?> declared = byWireName.get(in.text());
        try {
            return declared == null ? null : declared.apply(declarations, key, name, in.rest());
        } catch (RuntimeException e) {
            throw new ReplicaFatalError(
                    "This version of the service cannot migrate what is stored at " + Transaction.describe(key, name)
                            + ": " + MessageText.line(e.toString()),
                    e);
        }
    }

    Set<Class<?>> oldTypes() {
        return byWireName.values().stream().map(Declared::oldType).collect(Collectors.toSet());
    }

    List<Declaration> describe(TypeGraphBuilder types) {
        return byWireName.entrySet().stream()
                .map(migration -> new Declaration(
                        Declaration.Kind.MIGRATED,
                        migration.getKey(),
                        List.of(types.add(TypeCodec.stored(migration.getValue().oldType())))))
                .toList();
    }
}
