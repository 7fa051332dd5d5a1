package dev.rookery.internal.simulator;

import dev.rookery.Command;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.Table;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * A command of {@link AllFeaturesService} that reaches many rows under several keys in turn, and so makes lookaheads.
 * Each row knows its name and links to a lower one. So the handler can tell a guess from a real row, and loops or throws
 * on one. Its result covers all that it has read, so a guess that outlives its run shows there.
 */
record LinkedRows(Access access, List<String> keys, int first, int count, boolean runsOnGuesses)
        implements Command<Long> {
    static final Table<Integer, Link> LINKS = Table.of("links", Integer.class, Link.class);
    private static final int NAMES = 48;

    record Link(int name, int next, long value) {}

    enum Access {
        /** Creates or replaces neighbouring rows. */
        UPDATE,
        /** Reads scattered rows, and throws an error on one that has another's name. */
        CHECK,
        /** Follows links from key to key, which never ends if a row links to itself. */
        FOLLOW,
        /** Takes each key's first or last row, and deletes it. */
        DRAIN,
        /** Reads each key's rows in a loop, and the rows that they link to under the next key. */
        JOIN
    }

    static LinkedRows draw(RandomGenerator random, List<String> keys) {
        Access access =
                random.nextInt(3) == 0 ? Access.UPDATE : Access.values()[random.nextInt(Access.values().length)];
        return new LinkedRows(access, keys, random.nextInt(NAMES), random.nextInt(2, 16), random.nextInt(6) != 0);
    }

    @Override
    public Footprint footprint() {
        return access == Access.UPDATE || access == Access.DRAIN ? Footprint.writes(keys) : Footprint.reads(keys);
    }

    long run(Function<String, Rows<Integer, Link>> rowsOf) {
        List<Rows<Integer, Link>> tables = keys.stream().map(rowsOf).toList();
        long seen = 0;
        for (int step = 0; step < count; step++) {
            for (int key = 0; key < tables.size(); key++) {
                Rows<Integer, Link> rows = tables.get(key);
                seen = 31 * seen
                        + switch (access) {
                            case UPDATE -> update(rows, (first + step) % NAMES, seen);
                            case CHECK -> check(rows, (first + 7 * step) % NAMES);
                            case FOLLOW -> follow(tables, key, (first + 5 * step) % NAMES);
                            case DRAIN -> step < 3 ? drain(rows) : 0;
                            case JOIN -> step == 0 ? join(rows, tables.get((key + 1) % tables.size())) : 0;
                        };
            }
        }
        return seen;
    }

    private static long update(Rows<Integer, Link> rows, int name, long seen) {
        Link old = rows.get(name);
        long value = 31 * seen + (old == null ? name : old.value());
        rows.put(name, new Link(name, name - 1 - Math.floorMod(value, 3), value));
        return value;
    }

    private static long check(Rows<Integer, Link> rows, int name) {
        Link link = rows.get(name);
        if (link != null && link.name() != name) {
            throw name % 2 == 0 ? new AssertionError("The row has another's name.") : new StackOverflowError();
        }
        return link == null ? 1 : link.value();
    }

    private static long follow(List<Rows<Integer, Link>> tables, int firstKey, int name) {
        long seen = 0;
        int key = firstKey;
        for (Link link = tables.get(key).get(name);
                link != null;
                link = tables.get(key).get(link.next())) {
            seen = 31 * seen + link.value();
            key = (key + 1) % tables.size();
        }
        return seen;
    }

    private long drain(Rows<Integer, Link> rows) {
        Row<Integer, Link> row = first % 2 == 0 ? rows.first() : rows.reversed().first();
        if (row == null) {
            return 1;
        }
        rows.delete(row.name());
        return row.value().value();
    }

    private long join(Rows<Integer, Link> rows, Rows<Integer, Link> other) {
        long seen = 0;
        for (Row<Integer, Link> row :
                count % 2 == 0 ? rows.from(first) : rows.reversed().from(first)) {
            Link linked = other.get(row.value().next());
            seen = 31 * seen + row.name() + (linked == null ? 0 : linked.value());
        }
        return seen;
    }
}
