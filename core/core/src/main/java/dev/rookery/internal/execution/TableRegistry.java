package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.Instantiator;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.schema.TableSchema;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.NameFormat;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The tables that a service's constructor declares, and which stored classes may be outside them. */
final class TableRegistry {
    private record Declared(NameFormat<?> format, Class<?> rowType) {
        boolean is(NameFormat<?> otherFormat, Class<?> otherRowType) {
            return format.type() == otherFormat.type() && rowType == otherRowType;
        }
    }

    private final Map<String, Declared> tables = new HashMap<>();
    private final Set<Class<?>> allowedOutside = new HashSet<>();
    private final Set<Class<?>> onlyForRows = new HashSet<>();

    /** The classes that a table's rows can have. An {@link IllegalArgumentException} says why one cannot be a row. */
    static List<Class<?>> rowClasses(NameFormat<?> format, Class<?> rowType) {
        List<Class<?>> classes = Instantiator.concrete(rowType);
        for (Class<?> type : classes) {
            if (!type.isRecord()
                    && (!PRObject.class.isAssignableFrom(type) || Modifier.isAbstract(type.getModifiers()))) {
                throw new IllegalArgumentException("The table " + MessageText.quote(format.table())
                        + " cannot have rows of the class " + type.getName()
                        + "; use a record, a concrete PRObject, or a sealed type of those.");
            }
        }
        return classes;
    }

    void declare(NameFormat<?> format, Class<?> rowType) {
        Declared other = tables.putIfAbsent(format.table(), new Declared(format, rowType));
        if (other != null && !other.is(format, rowType)) {
            throw new IllegalArgumentException(
                    "Two tables are called " + MessageText.quote(format.table()) + "; give one another name.");
        }
        onlyForRows.addAll(rowClasses(format, rowType));
        onlyForRows.removeAll(allowedOutside);
    }

    /** Notes a class that is declared by itself, and so may be a key's own or a named object. */
    void allowOutside(Class<?> type) {
        allowedOutside.add(type);
        onlyForRows.remove(type);
    }

    /** Whether only a table declares this class. */
    boolean isOnlyForRows(Class<?> type) {
        return onlyForRows.contains(type);
    }

    void requireDeclared(NameFormat<?> format, Class<?> rowType) {
        Declared declared = tables.get(format.table());
        if (declared == null || !declared.is(format, rowType)) {
            throw new IllegalStateException("The service does not declare the table "
                    + MessageText.quote(format.table()) + "; pass it to stores(...) in its constructor.");
        }
    }

    /** Whether an object with this name would lie among the rows of a table. */
    boolean covers(String name) {
        return tables.containsKey(RowNames.tableOf(name));
    }

    /** Throws a {@link CodecException} if handlers would miss or misread an object that another version has stored. */
    void checkStored(String name, Class<?> type) {
        String table = RowNames.tableOf(name);
        if (table == null || type == Timer.class || type == ChunkedObject.class) {
            if (isOnlyForRows(type)) {
                throw refusal("The service now keeps " + type.getSimpleName() + " only in tables. Declare migrates("
                        + type.getSimpleName() + ".class, ...) to make rows of such objects.");
            }
            return;
        }
        Declared declared = tables.get(table);
        if (declared == null) {
            throw refusal("The service does not declare that table; keep declaring it while it has rows.");
        }
        if (!declared.rowType().isAssignableFrom(type)) {
            throw refusal("The row has the class " + type.getSimpleName() + ", not "
                    + declared.rowType().getSimpleName() + "; if that was renamed, keep its @WireName.");
        }
        try {
            declared.format().decode(name);
        } catch (RuntimeException e) {
            throw refusal(e.getMessage() + " Keep the table as it was; declare another for the new form,"
                    + " and move the rows with a command.");
        }
    }

    List<TableSchema> describe() {
        return tables.values().stream()
                .map(table -> new TableSchema(
                        table.format().table(),
                        Instantiator.concrete(table.rowType()).stream()
                                .map(type -> TypeCodec.stored(type).name())
                                .toList(),
                        table.format().components()))
                .toList();
    }

    private static CodecException refusal(String reason) {
        return new CodecException(reason, null);
    }
}
