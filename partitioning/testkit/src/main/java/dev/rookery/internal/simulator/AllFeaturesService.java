package dev.rookery.internal.simulator;

import dev.rookery.Audit;
import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Descending;
import dev.rookery.Independent;
import dev.rookery.Keys;
import dev.rookery.Page;
import dev.rookery.PartitioningOracle;
import dev.rookery.Prefix;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.internal.simulator.VersionedObjects.Cell;
import dev.rookery.internal.simulator.VersionedObjects.InPlaceCell;
import dev.rookery.scheduling.Footprint;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BooleanSupplier;

/**
 * A service that uses every feature of the library on a few keys, so that commands conflict. Each write mixes
 * everything that the command has read into the value that it stores, so any wrong value shows in later results.
 */
public final class AllFeaturesService extends StateMachine {
    static final String EVERYWHERE = "all";
    private static final Table<Rank, Entry> ENTRIES = Table.of("entries", Rank.class, Entry.class);
    private static final int FILLED_ROWS = 10;

    record Stirred(long value) {}

    /** Reads some keys and writes others, and then fails if it is told to. */
    record Mix(List<String> reads, List<String> writes, boolean fails) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(reads).and(Footprint.writes(writes));
        }
    }

    /** Like {@link Mix}, but with the default footprint, so that no object is prefetched. */
    record MixAny(List<String> reads, List<String> writes) implements Command<Long> {}

    /** Moves the first named object of one key to the other, or makes one. */
    record Move(String from, String to, String name) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from).and(Footprint.writesObject(to, name));
        }
    }

    record Rank(int level, @Descending long serial) {}

    record Entry(long value) {}

    /** Reads one key's rows from the last on, drops some of them, and adds a row under the other key. */
    record Shift(String from, String to, Rank rank, int count) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from).and(ENTRIES.writesRow(to, rank));
        }
    }

    /** Adds more rows than a loop reads at once, and gives the last rows of one level of the other key. */
    record Fill(String key, String other, int level) implements Command<Page<Rank, Entry>> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key).and(Footprint.reads(other));
        }
    }

    /** Writes the key that another points to, and points that one elsewhere. */
    record Follow(String key, String next) implements DataDependent<Long> {
        @Override
        public boolean runsAloneIfContended() {
            return next.hashCode() % 2 == 0;
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /**
     * Goes from the book to one of the owners and on, each time by the value that it finds. If it writes, it changes the
     * book's value, so that the keys of the next such command differ.
     */
    record Take(String book, List<String> owners, int hops, boolean readsBook, boolean writes)
            implements DataDependent<Long> {
        @Override
        public Footprint footprint() {
            return readsBook ? Footprint.reads(book) : Footprint.writes(book);
        }
    }

    record Each(List<String> keys, boolean writes, String failing) implements Independent<Long, List<Long>> {
        @Override
        public Footprint footprint() {
            return writes ? Footprint.writes(keys) : Footprint.reads(keys);
        }

        @Override
        public List<Long> combine(SortedMap<String, Long> parts) {
            return List.copyOf(parts.values());
        }
    }

    record Totals(long value, int misfires) {}

    record Total() implements Audit<Totals, Totals> {
        @Override
        public Totals combine(List<Totals> parts) {
            return new Totals(
                    parts.stream().mapToLong(Totals::value).sum(),
                    parts.stream().mapToInt(Totals::misfires).sum());
        }
    }

    /** Sets the key's timer, or with a negative delay cancels it. */
    record Arm(String key, String other, int delayMillis) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key).and(Footprint.reads(other));
        }
    }

    record Ring(String key, String other, long token) implements DataDependent<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Like {@link Mix}, but then overflows the stack, unless the replica's stack is deep enough. */
    record Recurse(List<String> reads, List<String> writes) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(reads).and(Footprint.writes(writes));
        }
    }

    /** Has a large result. */
    record Dump(String key) implements Command<byte[]> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Like {@link Mix}, in later versions only. */
    record Blend(List<String> reads, List<String> writes) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(reads).and(Footprint.writes(writes));
        }
    }

    /** Like {@link Ring}, in later versions only. */
    record Chime(String key, String other, long token) implements DataDependent<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    private final AllFeaturesVersion version;

    /** The version's class is the library's, so a build covers its values only in a class of the service. */
    private record Settings(int number, int mixSalt, int moveSalt) {}

    private final Settings settings;
    private transient BooleanSupplier stackSuffices = () -> true;
    private transient BooleanSupplier miscalculates = () -> false;

    public AllFeaturesService() {
        this(AllFeaturesVersion.FIRST);
    }

    AllFeaturesService(AllFeaturesVersion version) {
        this.version = version;
        this.settings = new Settings(version.number(), version.mixSalt(), version.moveSalt());
        stores(version.schema().cellClass);
        stores(InPlaceCell.class);
        stores(ENTRIES);
        stores(LinkedRows.LINKS);
        emits(Stirred.class);
        on(Mix.class, this::mix);
        on(MixAny.class, mix -> mix(mix.reads(), mix.writes(), false));
        on(Recurse.class, this::recurse);
        on(Move.class, this::move);
        on(Shift.class, this::shift);
        on(Fill.class, this::fill);
        on(LinkedRows.class, linked -> linked.run(key -> rows(LinkedRows.LINKS, key)));
        on(Follow.class, this::follow);
        on(Take.class, this::take);
        onEachKey(
                Each.class,
                (each, key) -> mix(List.of(key), each.writes() ? List.of(key) : List.of(), key.equals(each.failing())));
        onEachPartition(Total.class, this::total);
        onVoid(Arm.class, this::arm);
        onVoid(Ring.class, this::ring);
        on(
                Dump.class,
                dump -> ByteBuffer.allocate(9000).putLong(valueOf(dump.key())).array());
        if (version.schema().hasAddedCommands()) {
            on(Blend.class, blend -> mix(blend.reads(), blend.writes(), false));
            onVoid(Chime.class, chime -> ring(new Ring(chime.key(), chime.other(), chime.token())));
        }
    }

    @Override
    public PartitioningOracle oracle() {
        return version.oracle();
    }

    @Override
    protected int serviceVersion() {
        return version.code();
    }

    /**
     * Sets two answers that may differ between replicas: whether the stack is deep enough for {@link Recurse}, and
     * whether a {@link Mix} that writes computes a wrong value.
     */
    void injectFaults(BooleanSupplier stackSuffices, BooleanSupplier miscalculates) {
        this.stackSuffices = stackSuffices;
        this.miscalculates = miscalculates;
    }

    private long mix(Mix mix) {
        long seen = mix(mix.reads(), mix.writes(), mix.fails());
        return !mix.writes().isEmpty() && miscalculates.getAsBoolean()
                ? writeCell(mix.writes().get(0)).stir(1)
                : seen;
    }

    private long recurse(Recurse recurse) {
        long seen = mix(recurse.reads(), recurse.writes(), false);
        if (!stackSuffices.getAsBoolean()) {
            throw new StackOverflowError();
        }
        return seen;
    }

    private long mix(List<String> reads, List<String> writes, boolean fails) {
        long seen = settings.mixSalt();
        for (String key : reads) {
            seen = 31 * seen + valueOf(key);
        }
        for (String key : writes) {
            if (version.keepsDecoded() && read(Cell.class, key) == null && key.hashCode() % 2 == 0) {
                put(key, new InPlaceCell());
            }
            seen = writeCell(key).stir(seen + now().toEpochMilli() + random().nextInt());
            emit(key, new Stirred(seen));
        }
        if (fails) {
            throw new IllegalStateException("It was told to fail.");
        }
        return seen;
    }

    private long move(Move move) {
        Cell moved = random().nextBoolean() && version.keepsDecoded()
                ? new InPlaceCell()
                : version.schema().newCell.get();
        moved.stir(settings.moveSalt());
        scan(Cell.class, move.from(), "a", null, 1).forEach((name, cell) -> {
            moved.stir(cell.value);
            delete(move.from(), name);
        });
        Cell replaced = read(Cell.class, move.to(), move.name());
        moved.stir(replaced == null ? random().nextLong() : replaced.value);
        put(move.to(), move.name(), moved);
        return moved.value;
    }

    private long shift(Shift shift) {
        Rows<Rank, Entry> source = rows(ENTRIES, shift.from());
        long seen = 0;
        int left = shift.count();
        for (Row<Rank, Entry> row : source.reversed()) {
            seen = 31 * seen + row.value().value() + row.name().serial();
            if (seen % 3 == 0) {
                source.delete(row.name());
                source.delete(new Rank(row.name().level(), row.name().serial() + 1));
            }
            if (--left == 0) {
                break;
            }
        }
        Rows<Rank, Entry> target = rows(ENTRIES, shift.to());
        Entry replaced = target.get(shift.rank());
        seen = 31 * seen + (replaced == null ? random().nextLong() : replaced.value());
        target.put(shift.rank(), new Entry(seen));
        return seen;
    }

    private Page<Rank, Entry> fill(Fill fill) {
        for (int serial = 0; serial < FILLED_ROWS; serial++) {
            rows(ENTRIES, fill.key()).put(new Rank(fill.level(), serial), new Entry(random().nextInt()));
        }
        return rows(ENTRIES, fill.other())
                .within(Prefix.of(fill.level()))
                .reversed()
                .page(null, 3);
    }

    private long follow(Follow follow) {
        Cell cell = writeCell(follow.key());
        String target = cell.link;
        cell.link = follow.next();
        cell.ballast = new byte[cell.value % 2 == 0 ? 0 : 3000];
        need(Footprint.writes(target));
        return mix(List.of(follow.key()), List.of(target), false);
    }

    private long take(Take take) {
        String key = take.book();
        for (int hop = 0; hop < take.hops(); hop++) {
            key = take.owners()
                    .get(Math.floorMod(valueOf(key) + hop, take.owners().size()));
            need(Footprint.reads(key));
        }
        List<String> written = take.writes() ? List.of(take.book(), key) : List.of();
        need(Footprint.writes(written));
        return mix(List.of(key), written, false);
    }

    private Totals total(Total total, Keys keys) {
        List<Totals> parts = new ArrayList<>();
        for (String key : keys) {
            Cell cell = read(Cell.class, key);
            parts.add(cell == null ? new Totals(1, 0) : new Totals(cell.value, cell.misfires));
        }
        return total.combine(parts);
    }

    private void arm(Arm arm) {
        long token = arm.delayMillis() < 0 ? 0 : (valueOf(arm.other()) + random().nextLong()) | 1;
        writeCell(arm.key()).armed = token;
        if (token == 0) {
            cancelTimer(arm.key(), "bell");
        } else {
            Command<Void> alarm = version.schema().hasAddedCommands() && arm.delayMillis() % 2 == 0
                    ? new Chime(arm.key(), arm.other(), token)
                    : new Ring(arm.key(), arm.other(), token);
            setTimer(arm.key(), "bell", now().plusMillis(arm.delayMillis()), alarm);
        }
    }

    private void ring(Ring ring) {
        Cell cell = writeCell(ring.key());
        cell.misfires += cell.armed == ring.token() ? 0 : 1;
        cell.armed = 0;
        need(Footprint.reads(ring.other()));
        // Other commands change that value, so the timer may miss again and again.
        String third = "k" + Math.floorMod(valueOf(ring.other()), 8);
        need(Footprint.reads(third));
        mix(List.of(ring.other(), third), List.of(ring.key()), false);
    }

    private Cell writeCell(String key) {
        return read(Cell.class, key) instanceof InPlaceCell
                ? write(InPlaceCell.class, key)
                : write(version.schema().cellClass, key);
    }

    private long valueOf(String key) {
        Cell cell = read(Cell.class, key);
        return cell == null ? 0 : cell.value;
    }
}
