package dev.rookery;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A view of consecutive rows of a {@link Table} under one key, in the table's order or the reverse. It is valid only in
 * the handler that got it, whose footprint must cover the whole key. Only the library implements this interface.
 *
 * <p>A method that narrows the range returns a new one, and reads nothing. Its bound need not be the name of a row, and
 * is meant in this range's order: {@code reversed().from(5)} has 5, 4, 3 and so on.
 */
public interface Range<N, R> extends Iterable<Row<N, R>> {
    /** The rows from this name on, inclusive. */
    Range<N, R> from(N name);

    Range<N, R> from(Prefix prefix);

    /** The rows after this name, exclusive. */
    Range<N, R> after(N name);

    Range<N, R> after(Prefix prefix);

    /** The rows up to this name, inclusive. */
    Range<N, R> through(N name);

    Range<N, R> through(Prefix prefix);

    /** The rows before this name, exclusive. */
    Range<N, R> before(N name);

    Range<N, R> before(Prefix prefix);

    /** The rows whose names start with these components. */
    default Range<N, R> within(Prefix prefix) {
        return from(prefix).through(prefix);
    }

    /** The same rows in the opposite order. */
    Range<N, R> reversed();

    /** The first row, or null if there is none. */
    @Nullable
    Row<N, R> first();

    /** The last row, or null if there is none. */
    default @Nullable Row<N, R> last() {
        return reversed().first();
    }

    /**
     * The first {@code limit} rows after a cursor. The cursor is a name, so it stays valid from one command to the
     * next, whichever rows come and go.
     *
     * @param cursor the previous page's {@link Page#next}, or null for the first page
     * @param limit from 1 to 10,000
     */
    Page<N, R> page(@Nullable N cursor, int limit);

    /**
     * Reads the rows as they are asked for, a few at a time. The handler may change the table meanwhile: each step
     * gives the row that then follows the previous step's name. So it meets rows that were added ahead of it, and none that were deleted. The command keeps every row that it has read until it ends, so read a large table in
     * {@linkplain #page pages}, one for each command.
     */
    @Override
    Iterator<Row<N, R>> iterator();

    /** The rows of {@link #iterator}. The stream must stay sequential. */
    default Stream<Row<N, R>> stream() {
        return StreamSupport.stream(
                Spliterators.spliteratorUnknownSize(iterator(), Spliterator.ORDERED | Spliterator.NONNULL), false);
    }
}
