package dev.rookery.internal.execution;

import dev.rookery.Page;
import dev.rookery.Prefix;
import dev.rookery.Range;
import dev.rookery.Row;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.table.NameFormat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** The rows of one table and key whose encoded names lie from {@code low} (inclusive) to {@code high} (exclusive). */
class RowRange<N, R> implements Range<N, R> {
    private static final int MAX_PAGE_ROWS = 10_000;
    private static final int FIRST_BATCH_ROWS = 8;
    private static final int MAX_BATCH_ROWS = 256;
    private static final int BATCH_GROWTH = 4;

    final Transaction transaction;
    final NameFormat<N> format;
    final Class<R> rowType;
    final String key;

    /** Null for the table's own end, so that an access to a single row need not build it. */
    private final @Nullable String high;

    private final String low;
    private final boolean descending;

    RowRange(Transaction transaction, NameFormat<N> format, Class<R> rowType, String key) {
        this.transaction = transaction;
        this.format = format;
        this.rowType = rowType;
        this.key = key;
        this.low = format.header();
        this.high = null;
        this.descending = false;
    }

    private RowRange(RowRange<N, R> table, String low, @Nullable String high, boolean descending) {
        this.transaction = table.transaction;
        this.format = table.format;
        this.rowType = table.rowType;
        this.key = table.key;
        this.low = low;
        this.high = high;
        this.descending = descending;
    }

    @Override
    public Range<N, R> from(N name) {
        return starting(format.encode(name), true);
    }

    @Override
    public Range<N, R> from(Prefix prefix) {
        return starting(format.encodePrefix(prefix), true);
    }

    @Override
    public Range<N, R> after(N name) {
        return starting(format.encode(name), false);
    }

    @Override
    public Range<N, R> after(Prefix prefix) {
        return starting(format.encodePrefix(prefix), false);
    }

    @Override
    public Range<N, R> through(N name) {
        return ending(format.encode(name), true);
    }

    @Override
    public Range<N, R> through(Prefix prefix) {
        return ending(format.encodePrefix(prefix), true);
    }

    @Override
    public Range<N, R> before(N name) {
        return ending(format.encode(name), false);
    }

    @Override
    public Range<N, R> before(Prefix prefix) {
        return ending(format.encodePrefix(prefix), false);
    }

    @Override
    public Range<N, R> reversed() {
        return new RowRange<>(this, low, high, !descending);
    }

    @Override
    public @Nullable Row<N, R> first() {
        List<WorkingSet.Copy> found = scan(1);
        return found.isEmpty() ? null : rowOf(found.get(0));
    }

    @Override
    public Page<N, R> page(@Nullable N cursor, int limit) {
        if (limit < 1 || limit > MAX_PAGE_ROWS) {
            throw new IllegalArgumentException("A page has 1 to " + MAX_PAGE_ROWS + " rows, not " + limit + ".");
        }
        List<WorkingSet.Copy> found = (cursor == null ? this : starting(format.encode(cursor), false)).scan(limit + 1);
        List<Row<N, R>> rows = new ArrayList<>();
        for (int index = 0; index < Math.min(limit, found.size()); index++) {
            rows.add(rowOf(found.get(index)));
        }
        return new Page<>(rows, found.size() > limit ? rows.get(limit - 1).name() : null);
    }

    @Override
    public Iterator<Row<N, R>> iterator() {
        return new RowIterator();
    }

    private RowRange<N, R> starting(String bound, boolean inclusive) {
        return descending ? atMost(bound, inclusive) : atLeast(bound, inclusive);
    }

    private RowRange<N, R> ending(String bound, boolean inclusive) {
        return descending ? atLeast(bound, inclusive) : atMost(bound, inclusive);
    }

    private RowRange<N, R> atLeast(String bound, boolean inclusive) {
        String start = inclusive ? bound : bound + NameFormat.ABOVE;
        return start.compareTo(low) > 0 ? new RowRange<>(this, start, high, descending) : this;
    }

    private RowRange<N, R> atMost(String bound, boolean inclusive) {
        String end = inclusive ? bound + NameFormat.ABOVE : bound;
        return high == null || end.compareTo(high) < 0 ? new RowRange<>(this, low, end, descending) : this;
    }

    private NameRange names(int limit) {
        return new NameRange(low, high == null ? format.header() + NameFormat.ABOVE : high, limit, descending);
    }

    /** The first rows, in this range's order. They are not decoded yet. */
    private List<WorkingSet.Copy> scan(int limit) {
        transaction.requireRunning();
        return transaction.scanCopies(key, names(limit));
    }

    private Row<N, R> rowOf(WorkingSet.Copy copy) {
        return new Row<>(format.decode(copy.name), transaction.valueOf(rowType, copy));
    }

    /**
     * Scans in batches that grow. Only the transaction itself can outdate a batch: a row that it deletes shows in the
     * batch's copy, and one that it adds is looked up at each step. So no change makes it fetch a batch again.
     */
    private final class RowIterator implements Iterator<Row<N, R>> {
        private final Deque<WorkingSet.Copy> batch = new ArrayDeque<>();
        private RowRange<N, R> rest = RowRange.this;
        private int batchRows = FIRST_BATCH_ROWS;
        private boolean scannedAll;
        /** The row that {@link #hasNext} has promised. */
        private @Nullable Row<N, R> next;

        @Override
        public boolean hasNext() {
            if (next == null) {
                WorkingSet.Copy copy = step();
                if (copy != null) {
                    next = rowOf(copy);
                    rest = rest.starting(copy.name, false);
                }
            }
            return next != null;
        }

        @Override
        public Row<N, R> next() {
            Row<N, R> row = hasNext() ? next : null;
            if (row == null) {
                throw new NoSuchElementException("The range has no more rows.");
            }
            next = null;
            return row;
        }

        private WorkingSet.@Nullable Copy step() {
            transaction.requireRunning();
            while (!batch.isEmpty() && batch.element().type == null) {
                batch.remove();
            }
            if (batch.isEmpty() && !scannedAll) {
                batch.addAll(rest.scan(batchRows));
                scannedAll = batch.size() < batchRows;
                batchRows = Math.min(BATCH_GROWTH * batchRows, MAX_BATCH_ROWS);
            }
            WorkingSet.Copy scanned = batch.peek();
            WorkingSet.Copy added = transaction.firstStoredCopy(key, rest.names(1));
            return added != null && (scanned == null || precedes(added.name, scanned.name)) ? added : batch.poll();
        }

        private boolean precedes(String name, String other) {
            return descending ? name.compareTo(other) > 0 : name.compareTo(other) < 0;
        }
    }
}
