package dev.rookery.internal.multipartition.lookahead;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.RowNames;
import dev.rookery.scheduling.Footprint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * An owner's answer to a lookahead: the objects asked for, as far as they fit one value, and extra rows near them. The
 * extra rows serve reads that depend on what was guessed, such as a loop's next batch or a chain's next link. Their
 * number follows from how many rows the command has used, and not from the size of the tables.
 */
public final class LookaheadAnswer {
    /** The extra rows of all tables together, in each direction. */
    private static final int MIN_EXTRA_ROWS = 32;

    private static final int MAX_EXTRA_ROWS = 8192;
    private static final int EXTRA_ROWS_PER_USED_ROW = 4;

    private static final int BYTES_PER_EXTRA_ROW = 512;

    /** Bounds the memory of rows that are read and then do not fit. */
    private static final int ROWS_PER_SCAN = 64;

    /** More than the lengths and counts that go with a key, a range or an object. */
    private static final int OVERHEAD_BYTES = 16;

    /** One table of a key, or all its named objects. */
    private record Table(String key, String from, String to) {}

    private final KnownObjects answer = new KnownObjects();
    private final TransactionView owner;
    private long room;

    private LookaheadAnswer(TransactionView owner, int maxBytes) {
        this.owner = owner;
        this.room = maxBytes;
    }

    /**
     * Answers a request. The answer follows from the arguments and the state before the command.
     *
     * @param footprint the command's. Outside it, other commands may be writing.
     */
    public static ByteSlice to(ByteSlice request, Footprint footprint, TransactionView owner, int maxBytes) {
        LookaheadRequest.Received received = LookaheadRequest.decode(request);
        List<LookaheadRequest.Read> reads = received.reads();
        int round = received.round();
        LookaheadAnswer builder = new LookaheadAnswer(owner, maxBytes);
        try {
            if (builder.addRequested(reads)) {
                builder.addExtraRows(startsOf(reads, footprint, round), round, received.usedRows());
            }
        } catch (CodecException leftForRemoteRead) {
            // If the command does read that object, a remote read of it fails the command.
        }
        return builder.answer.encode();
    }

    private boolean addRequested(List<LookaheadRequest.Read> reads) {
        for (LookaheadRequest.Read read : reads) {
            if (read instanceof LookaheadRequest.Get get && !add(get.key(), get.name())) {
                return false;
            } else if (read instanceof LookaheadRequest.Scan scan && !add(scan.key(), scan.range(), 0)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Where each table's extra rows start: at its last scan, or else at its first get, which is the least likely to
     * follow from a guess. In the first round, gets are answered exactly: that is all that most commands need.
     */
    private static Map<Table, LookaheadRequest.Read> startsOf(
            List<LookaheadRequest.Read> reads, Footprint footprint, int round) {
        Map<Table, LookaheadRequest.Read> starts = new LinkedHashMap<>();
        for (LookaheadRequest.Read read : reads) {
            if (read instanceof LookaheadRequest.Scan scan) {
                starts.put(tableOf(scan.key(), scan.range().from()), scan);
            } else if (read instanceof LookaheadRequest.Get get && round > 0 && isInTable(get.name())) {
                starts.putIfAbsent(tableOf(get.key(), get.name()), get);
            }
        }
        starts.keySet().removeIf(table -> !footprint.allows(table.key(), null, false));
        return starts;
    }

    private void addExtraRows(Map<Table, LookaheadRequest.Read> starts, int round, int usedRows) {
        long allRows = Math.max(MIN_EXTRA_ROWS, Math.min(MAX_EXTRA_ROWS, (long) EXTRA_ROWS_PER_USED_ROW * usedRows));
        int rows = (int) allRows / Math.max(1, starts.size());
        starts.forEach((table, start) -> {
            if (start instanceof LookaheadRequest.Scan scan) {
                NameRange range = scan.range();
                NameRange onwards = range.descending()
                        ? new NameRange(table.from(), range.to(), range.limit(), true)
                        : new NameRange(range.from(), table.to(), range.limit(), false);
                addExtra(table.key(), onwards.widen(rows), rows);
            } else if (start instanceof LookaheadRequest.Get get
                    && !addWhole(table, maxRowsOfWholeTables(round) / starts.size())) {
                addExtra(table.key(), new NameRange(get.name(), table.to(), rows, false), rows);
                addExtra(table.key(), new NameRange(table.from(), get.name(), rows, true), rows);
            }
        });
    }

    /**
     * Only a whole table helps a chain of scattered rows. Finding that a table is too large costs a scan, so it is
     * tried only after several round trips, and for larger tables after many. It is tried in two rounds, since a chain
     * may be at another partition in one of them.
     */
    private static int maxRowsOfWholeTables(int round) {
        return switch (round) {
            case 3, 4 -> 4096;
            case 14, 15 -> 32_768;
            default -> 0;
        };
    }

    /** Adds the table if it has fewer rows than that, and they fit. Returns whether it has. */
    private boolean addWhole(Table table, int maxRows) {
        if (maxRows == 0) {
            return false;
        }
        LookaheadAnswer whole = new LookaheadAnswer(owner, (int) Math.min(room, (long) maxRows * BYTES_PER_EXTRA_ROW));
        NameRange all = new NameRange(table.from(), table.to(), maxRows, false);
        if (!whole.add(table.key(), all, 0)
                || whole.answer.scan(table.key(), all).found().size() == maxRows) {
            return false;
        }
        ByteSlice encoded = whole.answer.encode();
        room -= encoded.length();
        answer.addAll(encoded);
        return true;
    }

    private void addExtra(String key, NameRange range, int rows) {
        NameRange rest = answer.scan(key, range).rest();
        if (rest != null && rows > 0) {
            add(
                    key,
                    new NameRange(rest.from(), rest.to(), Math.min(rows, rest.limit()), rest.descending()),
                    Math.max(0, room - (long) rows * BYTES_PER_EXTRA_ROW));
        }
    }

    private boolean add(String key, String name) {
        if (answer.get(key, name) != null) {
            return true;
        }
        ByteSlice encoded = Objects.requireNonNullElse(owner.get(key, name), ByteSlice.EMPTY);
        if (!take(sizeOf(key) + sizeOf(name) + encoded.length(), 0)) {
            return false;
        }
        answer.add(key, name, encoded);
        return true;
    }

    /** Adds the result of a scan, or its start. Returns whether all of it fits, with the reserve left over. */
    private boolean add(String key, NameRange range, long reserve) {
        boolean descending = range.descending();
        for (NameRange rest = answer.scan(key, range).rest(); rest != null; ) {
            if (!take(sizeOf(key) + sizeOf(rest.from()) + sizeOf(rest.to()), reserve)) {
                return false;
            }
            int limit = Math.min(rest.limit(), ROWS_PER_SCAN);
            NavigableMap<String, ByteSlice> found =
                    owner.scan(key, new NameRange(rest.from(), rest.to(), limit, descending));
            NavigableMap<String, ByteSlice> fitting = fitting(descending ? found.descendingMap() : found, reserve);
            if (fitting.size() == found.size() && found.size() < limit) {
                answer.add(key, rest.from(), rest.to(), fitting);
                return true;
            } else if (fitting.isEmpty()) {
                return false;
            }
            String bound = descending ? fitting.firstKey() : fitting.lastKey() + '\0';
            answer.add(key, descending ? bound : rest.from(), descending ? rest.to() : bound, fitting);
            if (fitting.size() < found.size()) {
                return false;
            }
            NameRange next = new NameRange(
                    descending ? rest.from() : bound, descending ? bound : rest.to(), rest.limit() - limit, descending);
            rest = answer.scan(key, next).rest();
        }
        return true;
    }

    /** Takes room for the first objects that fit. A name counts twice, since it may also end a range. */
    private NavigableMap<String, ByteSlice> fitting(Map<String, ByteSlice> objects, long reserve) {
        NavigableMap<String, ByteSlice> fitting = new TreeMap<>();
        for (Map.Entry<String, ByteSlice> object : objects.entrySet()) {
            if (!take(2 * sizeOf(object.getKey()) + object.getValue().length(), reserve)) {
                break;
            }
            fitting.put(object.getKey(), object.getValue());
        }
        return fitting;
    }

    private boolean take(long bytes, long reserve) {
        if (room - bytes < reserve) {
            return false;
        }
        room -= bytes;
        return true;
    }

    private static long sizeOf(String text) {
        return (long) Encoder.sizeOf(text) + OVERHEAD_BYTES;
    }

    /** A key's own object and its timers are in no table. */
    private static boolean isInTable(String name) {
        return !name.isEmpty() && (!name.startsWith(Timer.PREFIX) || RowNames.tableOf(name) != null);
    }

    private static Table tableOf(String key, String name) {
        String table = RowNames.tableOf(name);
        return table == null
                ? new Table(key, "", Timer.PREFIX)
                : new Table(key, RowNames.MARKER + table + ':', RowNames.MARKER + table + ';');
    }
}
