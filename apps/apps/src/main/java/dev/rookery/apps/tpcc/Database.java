package dev.rookery.apps.tpcc;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** What a handler can do with rows. */
interface Database {
    /** Where a row is, whether or not it exists. */
    record Row<T extends PRObject>(Class<T> type, String key, String name) {
        Footprint.Entry read() {
            return new Footprint.Entry(key, name, false);
        }

        Footprint.Entry written() {
            return new Footprint.Entry(key, name, true);
        }
    }

    <T extends PRObject> @Nullable T find(Row<T> row);

    /** The row to change in place, which is created if need be. */
    <T extends PRObject> T upsert(Row<T> row);

    /** Stores the row without looking at what was there, so nothing is fetched from another partition. */
    <T extends PRObject> void insert(Row<T> row, T value);

    void delete(Row<?> row);

    /** The first {@code limit} rows of one table, from {@code from} (inclusive) to {@code to} (exclusive). */
    <T extends PRObject> Collection<T> scan(Row<T> from, Row<T> to, int limit);

    void need(Footprint more);

    Instant now();

    default <T extends PRObject> Collection<T> scan(Row<T> from, Row<T> to) {
        return scan(from, to, Integer.MAX_VALUE);
    }

    default <T extends PRObject> T get(Row<T> row) {
        T found = find(row);
        if (found == null) {
            throw new IllegalArgumentException("There is no row \"" + row.name() + "\" under " + row.key() + ".");
        }
        return found;
    }

    /** A row that must exist, to change in place. */
    default <T extends PRObject> T update(Row<T> row) {
        requireNonNull(get(row));
        return upsert(row);
    }
}
