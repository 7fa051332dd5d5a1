package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.table.NameFormat;
import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * Declares rows that are sorted by a typed name. Every key has its own rows of the table, which a handler reaches with
 * {@link StateMachine#rows}. A command pays only for the rows that it touches. A {@code Table} holds no data, and is
 * meant to be a constant:
 *
 * <pre>{@code
 * record Priority(@Descending BigDecimal price, long sequence) {}
 *
 * static final Table<Priority, Order> BIDS = Table.of("bids", Priority.class, Order.class);
 * }</pre>
 *
 * <p>A row's name is an integer, a floating-point number, a {@code BigInteger}, a {@code BigDecimal}, a {@code String},
 * a boolean, an enum, a {@code UUID}, an {@code Instant}, a {@code Duration}, a {@code LocalDate}, a {@code LocalTime},
 * a {@code LocalDateTime}, a {@code YearMonth}, or a record of those or of such records. No part of it is null. Names
 * sort in their natural order, but UUIDs as their text does, and records by one component after the other.
 * {@code BigDecimal}s that differ only in scale are the same name, which is read back without trailing zeros.
 *
 * <p>The table's name and the form of its rows' names are stored. A replica refuses to start on rows whose names it
 * would read differently.
 *
 * @param <N> the type of a row's name
 * @param <R> the class of a row: a {@link PRObject} or a record
 */
public final class Table<N, R> {
    private final String name;
    private final Class<N> nameType;
    private final Class<R> rowType;
    /** Made at first use, so that a wrong declaration fails the service's constructor, not a static initializer. */
    private volatile @Nullable NameFormat<N> format;

    private Table(String name, Class<N> nameType, Class<R> rowType) {
        this.name = requireNonNull(name, "name");
        this.nameType = requireNonNull(nameType, "nameType");
        this.rowType = requireNonNull(rowType, "rowType");
    }

    /**
     * A table, which the service must declare with {@link StateMachine#stores(Table)}.
     *
     * @param name 1 to 64 ASCII letters, digits, dots, dashes or underscores; it is stored with every row
     */
    public static <N, R> Table<N, R> of(String name, Class<N> nameType, Class<R> rowType) {
        return new Table<>(name, nameType, rowType);
    }

    /** Reads one row under a key. Another partition sends the row ahead. */
    public Footprint readsRow(String key, N name) {
        return Footprint.readsObject(key, format().encode(name));
    }

    /** Writes one row under a key. Another partition sends the row ahead. */
    public Footprint writesRow(String key, N name) {
        return Footprint.writesObject(key, format().encode(name));
    }

    /** The table's name. */
    @Override
    public String toString() {
        return name;
    }

    NameFormat<N> format() {
        NameFormat<N> known = format;
        if (known == null) {
            known = new NameFormat<>(name, nameType);
            format = known;
        }
        return known;
    }

    Class<R> rowType() {
        return rowType;
    }
}
