package dev.rookery.benchmarks.crosspartition;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/** Tables whose rows a command reaches one by one, without naming them in its footprint. */
final class RowService extends StateMachine {
    private static final Table<Long, Entry> ENTRIES = Table.of("entries", Long.class, Entry.class);
    private static final Table<Long, Entry> QUEUE = Table.of("queue", Long.class, Entry.class);

    /** A prime, whose multiples visit all rows of a table. */
    private static final long STRIDE = 7919;

    record Entry(long cents, String text) {}

    enum Access {
        /** Reads scattered rows by id. */
        READ,
        /** Creates rows under ids that it has checked to be fresh. */
        CREATE,
        /** Takes the first row, deletes it, and adds one at the end. */
        DEQUEUE
    }

    /** Adds the rows from {@code first} on to each key's entries, or to its queue. */
    record Fill(List<String> keys, boolean queue, long first, int count) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /**
     * Reaches that many rows under each key, going from key to key.
     *
     * @param size the rows that each table was filled with
     * @param first a number that no other command on these keys uses, nor the {@code count} numbers after it
     */
    record Reach(Access access, List<String> keys, int size, long first, int count) implements Command<Long> {
        /** Two more keys make the first partition the one that borrows. */
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys).and(Footprint.writes(Testbed.key(0, -1), Testbed.key(0, -2)));
        }
    }

    private final transient LongAdder runs;

    RowService(LongAdder runs) {
        this.runs = runs;
        stores(ENTRIES);
        stores(QUEUE);
        onVoid(Fill.class, this::fill);
        on(Reach.class, this::reach);
    }

    @Override
    public PartitioningOracle oracle() {
        return Testbed.ORACLE;
    }

    private void fill(Fill fill) {
        for (String key : fill.keys()) {
            for (long id = fill.first(); id < fill.first() + fill.count(); id++) {
                rows(fill.queue() ? QUEUE : ENTRIES, key).put(id, new Entry(1, "entry " + id));
            }
        }
    }

    /** Returns how many rows it has reached. */
    private long reach(Reach reach) {
        runs.increment();
        long reached = 0;
        for (long id = reach.first(); id < reach.first() + reach.count(); id++) {
            for (String key : reach.keys()) {
                reached += switch (reach.access()) {
                    case READ ->
                        rows(ENTRIES, key)
                                .getExisting(id * STRIDE % reach.size())
                                .cents();
                    case CREATE -> create(rows(ENTRIES, key), reach.size() + id);
                    case DEQUEUE -> dequeue(rows(QUEUE, key), reach.size() + id);
                };
            }
        }
        return reached;
    }

    private static long create(Rows<Long, Entry> rows, long id) {
        if (rows.get(id) != null) {
            throw new IllegalStateException("The id " + id + " is taken.");
        }
        rows.put(id, new Entry(1, "entry " + id));
        return 1;
    }

    private static long dequeue(Rows<Long, Entry> rows, long id) {
        Row<Long, Entry> first = Objects.requireNonNull(rows.first());
        rows.delete(first.name());
        rows.put(id, first.value());
        return first.value().cents();
    }
}
