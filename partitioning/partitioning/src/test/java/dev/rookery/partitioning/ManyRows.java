package dev.rookery.partitioning;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;

/** A service whose commands reach many rows, and which counts its runs. A key's first character is its partition. */
final class ManyRows extends StateMachine {
    private static final Table<Integer, Item> ITEMS = Table.of("items", Integer.class, Item.class);

    /** Coprime with the tables' sizes, so its multiples visit all rows. */
    static final int STRIDE = 7919;

    static final class Item extends PRObject {
        int name;
        int next;
        byte[] body = {};
    }

    enum Access {
        NEIGHBOURS,
        SCATTERED,
        /** Throws on a row that is not the one asked for. */
        CHECKED,
        CREATED,
        /** Fails if a scattered name is taken. */
        UNIQUE,
        NAMED_OBJECTS,
        LOOP,
        FIRST_THEN_DELETE,

        /** Adds a row after the last. */
        APPENDED,
        CHAIN,
        /** One chain, whose next link is under the next key. */
        ALTERNATING_CHAIN,
        /** Empties one key after the other. */
        EMPTIED
    }

    /** The rows have even names, and each links to one far away. */
    record Fill(List<String> keys, int size, int bodyBytes) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /** Reaches that many rows under each key, one key after the other. Partition 0 borrows for a few keys. */
    record Reach(Access access, List<String> keys, int size, int count, boolean runsOnGuesses)
            implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys).and(Footprint.writes("0x", "0y"));
        }
    }

    private final int version;

    /** Transient fields are no part of the build. */
    transient int runs;

    /** Gets control when the handler sees a row that is not the one that it has asked for. */
    transient Consumer<Runnable> onStandIn = readAgain -> {};

    /** Gets the name of each row that must exist. */
    transient IntConsumer onRow = name -> {};

    ManyRows(int version) {
        this.version = version;
        stores(ITEMS);
        stores(Item.class);
        onVoid(Fill.class, this::fill);
        on(Reach.class, this::reach);
    }

    @Override
    protected int serviceVersion() {
        return version;
    }

    @Override
    public PartitioningOracle oracle() {
        return key -> key.charAt(0) - '0';
    }

    private void fill(Fill fill) {
        for (String key : fill.keys()) {
            for (int row = 0; row < fill.size(); row++) {
                Item item = rows(ITEMS, key).write(2 * row);
                item.name = 2 * row;
                item.next = 2 * ((row + STRIDE) % fill.size());
                item.body = new byte[fill.bodyBytes()];
            }
        }
    }

    private long reach(Reach reach) {
        runs++;
        long seen = 0;
        int[] links = new int[reach.keys().size()];
        for (int step = 0; step < reach.count(); step++) {
            for (int key = 0; key < links.length; key++) {
                int chain = reach.access() == Access.ALTERNATING_CHAIN ? 0 : key;
                links[chain] = step(reach, reach.keys().get(key), step, links[chain]);
                seen = 31 * seen + links[chain];
            }
        }
        return seen;
    }

    private int step(Reach reach, String key, int step, int link) {
        Rows<Integer, Item> rows = rows(ITEMS, key);
        int scattered = 2 * (step * STRIDE % reach.size());
        return switch (reach.access()) {
            case NEIGHBOURS -> existing(rows, 2 * step).next;
            case SCATTERED -> existing(rows, scattered).next;
            case CHAIN, ALTERNATING_CHAIN -> existing(rows, link).next;
            case CREATED -> ++rows.write(2 * reach.size() + step).next;
            case NAMED_OBJECTS -> ++write(Item.class, key, "item/" + scattered).next;
            case CHECKED -> {
                Item item = rows.get(scattered);
                if (item != null && item.name != scattered) {
                    throw new IllegalStateException("The row is another.");
                }
                yield item == null ? -1 : item.next;
            }
            case UNIQUE -> {
                if (rows.get(scattered + 1) != null) {
                    throw new IllegalStateException("The name is taken.");
                }
                yield ++rows.write(scattered + 1).next;
            }
            case LOOP -> step == 0 ? sum(rows, reach.count()) : 0;
            case FIRST_THEN_DELETE -> {
                Row<Integer, Item> first = rows.first();
                rows.delete(first.name());
                yield first.value().next;
            }
            case EMPTIED -> {
                int sum = 0;
                for (Row<Integer, Item> first = rows.first(); first != null; first = rows.first()) {
                    sum = 31 * sum + first.value().next;
                    rows.delete(first.name());
                }
                yield sum;
            }
            case APPENDED -> {
                Row<Integer, Item> last = rows.reversed().first();
                rows.write(last.name() + 1).next = last.value().next + 1;
                yield last.value().next;
            }
        };
    }

    /** Calls into the library that read no object. For a running handler. */
    List<Runnable> callsWithoutReads() {
        RandomGenerator kept = random();
        return List.of(this::now, this::caller, this::random, () -> kept.nextInt(10));
    }

    private Item existing(Rows<Integer, Item> rows, int name) {
        Item item = rows.getExisting(name);
        onRow.accept(name);
        if (item.name != name) {
            onStandIn.accept(() -> rows.get(name));
        }
        return item;
    }

    private static int sum(Rows<Integer, Item> rows, int count) {
        int sum = 0;
        int left = count;
        for (Row<Integer, Item> row : rows) {
            sum = 31 * sum + row.value().next;
            if (--left == 0) {
                break;
            }
        }
        return sum;
    }
}
