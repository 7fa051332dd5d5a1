package dev.rookery.benchmarks.tables;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.scheduling.Footprint;

/** Numbered counters in a table, with changes that keep the table's size. */
final class TableService extends StateMachine {
    private static final Table<Long, Counter> COUNTERS = Table.of("counters", Long.class, Counter.class);

    static final class Counter extends PRObject {
        long value;
    }

    record Fill(String key, int first, int count) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Update(String key, long row) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return COUNTERS.writesRow(key, row);
        }
    }

    /** Removes the first row, and adds one after the last. */
    record Rotate(String key, int size) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    TableService() {
        stores(COUNTERS);
        onVoid(Fill.class, this::fill);
        on(Update.class, update -> ++rows(COUNTERS, update.key()).writeExisting(update.row()).value);
        onVoid(Rotate.class, this::rotate);
    }

    private void fill(Fill fill) {
        for (long index = 0; index < fill.count(); index++) {
            rows(COUNTERS, fill.key()).put(fill.first() + index, new Counter());
        }
    }

    private void rotate(Rotate rotate) {
        Rows<Long, Counter> counters = rows(COUNTERS, rotate.key());
        Row<Long, Counter> first = requireNonNull(counters.first());
        counters.delete(first.name());
        counters.put(first.name() + rotate.size(), new Counter());
    }
}
