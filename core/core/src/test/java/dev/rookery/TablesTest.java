package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TablesTest {
    record Cell(int group, @Descending int number) {}

    record Amount(int value) {}

    static final class Tally extends PRObject {
        int count;
    }

    record Run() implements Command<Void> {}

    private static final Table<Cell, Amount> AMOUNTS = Table.of("a", Cell.class, Amount.class);
    private static final Table<Integer, Tally> TALLIES = Table.of("ab", Integer.class, Tally.class);
    private static final Comparator<Cell> ORDER =
            Comparator.comparing(Cell::group).thenComparing(Cell::number, Comparator.reverseOrder());

    /** Runs whatever a test hands it, on a store of its own. */
    private static final class Service extends StateMachine {
        final ObjectStore store = new ObjectStore();
        final CommandExecutor executor;
        /** How many objects each scan of the store has given. */
        final List<Integer> scans = new ArrayList<>();

        private Runnable handler;

        Service(List<Class<? extends PRObject>> classes, Table<?, ?>... tables) {
            classes.forEach(this::stores);
            List.of(tables).forEach(this::stores);
            onVoid(Run.class, run -> handler.run());
            executor = new CommandExecutor(this, new SizeLimits(1 << 20));
        }

        void run(Runnable body) {
            run(Footprint.writes("k", "other"), body);
        }

        void run(Footprint footprint, Runnable body) {
            handler = body;
            CommandType type = CommandType.of(Run.class);
            Envelope envelope =
                    new Envelope(type.name(), footprint, type.command().encode(new Run()));
            LocalView view = new LocalView(store);
            Outcome outcome = executor.execute(
                    new Invocation(envelope, 0, 0, Invocation.NO_CALLER), new CountingView(view, scans));
            view.commit();
            type.resultOf(new Run(), outcome);
        }
    }

    private record CountingView(LocalView view, List<Integer> scans) implements TransactionView {
        @Override
        public ByteSlice get(String key, String name) {
            return view.get(key, name);
        }

        @Override
        public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
            NavigableMap<String, ByteSlice> found = view.scan(key, range);
            scans.add(found.size());
            return found;
        }

        @Override
        public void set(String key, String name, ByteSlice encoded) {
            view.set(key, name, encoded);
        }

        @Override
        public void emit(Event event) {
            view.emit(event);
        }

        @Override
        public void undo() {
            view.undo();
        }
    }

    private final Service service = new Service(List.of(Tally.class), AMOUNTS, TALLIES);

    record Price(BigDecimal value) {
        Price {
            if (value.scale() != 2) {
                throw new IllegalArgumentException("A price has two decimals.");
            }
        }
    }

    @Test
    void aRowWhoseNameWouldNotComeBackFailsItsCommand() {
        Table<Price, Amount> byPrice = Table.of("prices", Price.class, Amount.class);
        Table<BigDecimal, Amount> byNumber = Table.of("numbers", BigDecimal.class, Amount.class);
        Service own = new Service(List.of(), byPrice, byNumber);

        assertThatThrownBy(() ->
                        own.run(() -> own.rows(byPrice, "k").put(new Price(new BigDecimal("1.50")), new Amount(1))))
                .hasMessageContaining("would not come back");
        assertThatThrownBy(() -> own.run(() -> own.rows(byNumber, "k")
                        .put(new BigDecimal(BigInteger.valueOf(100), Integer.MIN_VALUE), new Amount(1))))
                .hasMessageContaining("would not come back");
        assertThat(own.store.size()).isZero();
    }

    @Test
    void aRowCanBeMovedToAnotherName() {
        service.run(() -> service.rows(TALLIES, "k").write(1).count = 7);

        service.run(() -> {
            Rows<Integer, Tally> rows = service.rows(TALLIES, "k");
            Tally moved = rows.getExisting(1);
            rows.delete(1);
            rows.put(2, moved);
        });

        service.run(() -> assertThat(
                        service.rows(TALLIES, "k").stream().map(row -> row.name() + "=" + row.value().count))
                .containsExactly("2=7"));
    }

    @Test
    void takingTheFirstRowsOfTwoTablesInTurnScansEachRowAFewTimes() {
        service.run(() -> IntStream.range(0, 500).forEach(i -> {
            service.rows(TALLIES, "k").write(i);
            service.rows(AMOUNTS, "k").put(new Cell(i, 0), new Amount(i));
        }));

        service.run(() -> IntStream.range(0, 500).forEach(i -> {
            service.rows(TALLIES, "k").delete(service.rows(TALLIES, "k").first().name());
            service.rows(AMOUNTS, "k").delete(service.rows(AMOUNTS, "k").last().name());
        }));

        assertThat(service.store.size()).isZero();
        assertThat(service.scans).allMatch(rows -> rows <= 2);
    }

    @Test
    void rangesAgreeWithASortedMapAlsoWhileALoopAddsAndDeletesRows() {
        NavigableMap<Cell, Amount> model = new TreeMap<>(ORDER);
        Seeds.forEach(
                300,
                random -> service.run(() -> {
                    Rows<Cell, Amount> rows = service.rows(AMOUNTS, "k");
                    change(rows, model, random, random.nextInt(30));
                    Range<Cell, Amount> range = rows;
                    NavigableMap<Cell, Amount> directed = model;
                    Predicate<Cell> inside = cell -> true;
                    for (int steps = random.nextInt(4); steps > 0; steps--) {
                        Cell bound = anyCell(random);
                        Prefix prefix = Prefix.of(bound.group());
                        int sign = directed == model ? 1 : -1;
                        int kind = random.nextInt(11);
                        range = switch (kind) {
                            case 0 -> range.from(bound);
                            case 1 -> range.after(bound);
                            case 2 -> range.through(bound);
                            case 3 -> range.before(bound);
                            case 4 -> range.from(prefix);
                            case 5 -> range.after(prefix);
                            case 6 -> range.through(prefix);
                            case 7 -> range.before(prefix);
                            case 8 -> range.within(prefix);
                            default -> range.reversed();
                        };
                        if (kind > 8) {
                            directed = sign > 0 ? model.descendingMap() : model;
                        } else {
                            inside = inside.and(cell -> {
                                int side =
                                        sign * (kind < 4 ? ORDER.compare(cell, bound) : cell.group() - bound.group());
                                return kind == 8
                                        ? side == 0
                                        : List.of(side >= 0, side > 0, side <= 0, side < 0)
                                                .get(kind % 4);
                            });
                        }
                    }
                    assertThat(range.first()).isEqualTo(firstOf(directed, inside));
                    assertThat(range.last()).isEqualTo(firstOf(directed.descendingMap(), inside));
                    NavigableMap<Cell, Amount> rest = directed;
                    for (Row<Cell, Amount> row : range) {
                        assertThat(row).isEqualTo(firstOf(rest, inside));
                        rest = directed.tailMap(row.name(), false);
                        change(rows, model, random, random.nextInt(3));
                    }
                    assertThat(firstOf(rest, inside)).isNull();
                }));
    }

    @Test
    void aRangeReadsLittleMoreThanItsCallerTakes() {
        fillTallies(2000);
        service.run(() -> {
            Rows<Integer, Tally> rows = service.rows(TALLIES, "k");
            assertThat(rows.first().name()).isZero();
            assertThat(rows.last().name()).isEqualTo(1999);
            assertThat(rows.from(100).stream().limit(3).map(Row::name)).containsExactly(100, 101, 102);
            assertThat(service.scans).containsExactly(1, 1, 8);

            service.scans.clear();
            rows.reversed().forEach(row -> rows.delete(row.name()));
            assertThat(service.scans).hasSizeLessThan(12).allMatch(size -> size <= 256);
            assertThat(rows.first()).isNull();
        });
    }

    @Test
    void aCursorSurvivesTheDeletionOfItsRowAndTheLastPageHasNone() {
        fillTallies(4);
        service.run(() -> {
            Rows<Integer, Tally> rows = service.rows(TALLIES, "k");
            assertThat(rows.reversed().page(null, 2).next()).isEqualTo(2);
            rows.delete(2);
            Page<Integer, Tally> last = rows.reversed().page(2, 2);
            assertThat(last.rows()).extracting(Row::name).containsExactly(1, 0);
            assertThat(last.next()).isNull();
            assertThatIllegalArgumentException().isThrownBy(() -> rows.page(null, 0));
            assertThatIllegalArgumentException().isThrownBy(() -> rows.page(null, Integer.MAX_VALUE));
        });
    }

    @Test
    void tablesObjectsTimersAndKeysStayOutOfEachOthersScans() {
        service.run(() -> {
            service.write(Tally.class, "k");
            service.write(Tally.class, "k", "named");
            List.of("", "\2", "\2b:i:", "\uFFFF")
                    .forEach(name -> service.setTimer("k", name, Instant.EPOCH, new Run()));
            service.rows(AMOUNTS, "k").put(new Cell(1, 1), new Amount(1));
            service.rows(TALLIES, "k").write(1).count = 5;
            service.rows(TALLIES, "other").write(2);
        });
        service.run(() -> {
            assertThat(service.scan(Tally.class, "k", "", "\uFFFF\uFFFF", 10)).containsOnlyKeys("named");
            assertThat(service.rows(AMOUNTS, "k").stream()).containsExactly(new Row<>(new Cell(1, 1), new Amount(1)));
            assertThat(service.rows(TALLIES, "k").stream().map(row -> row.value().count))
                    .containsExactly(5);
        });
        assertFails(() -> service.setTimer("k", "\2ab:i:@", Instant.EPOCH, new Run()), "name of a table's row");
    }

    @Test
    void aFootprintThatNamesARowAllowsThatRowAlone() {
        Footprint one = AMOUNTS.writesRow("k", new Cell(1, 2));
        service.run(one, () -> service.rows(AMOUNTS, "k").put(new Cell(1, 2), new Amount(3)));
        assertThatThrownBy(() ->
                        service.run(one, () -> service.rows(AMOUNTS, "k").get(new Cell(1, 3))))
                .hasMessageContaining("read the key \"k\" under the name (1, 3) of the table \"a\"");
        assertThatThrownBy(
                        () -> service.run(one, () -> service.rows(AMOUNTS, "k").first()))
                .hasMessageContaining("scanned the key");
        assertThatThrownBy(() -> service.run(
                        TALLIES.readsRow("k", 1),
                        () -> service.rows(TALLIES, "k").delete(1)))
                .hasMessageContaining("wrote the key");
    }

    @Test
    void misuseFailsTheCommandWithTheCure() {
        fillTallies(1);
        List<Rows<Integer, Tally>> kept = new ArrayList<>();
        service.run(() -> {
            kept.add(service.rows(TALLIES, "k"));
            service.rows(AMOUNTS, "k").put(new Cell(1, 1), new Amount(1));
        });
        assertFails(() -> kept.get(0).delete(0), "only from the handler that asked");
        assertFails(() -> service.rows(AMOUNTS, "k").write(new Cell(1, 1)), "is a record");
        assertFails(() -> service.rows(AMOUNTS, "k").write(new Cell(2, 2)), "is a record");
        assertFails(() -> service.rows(TALLIES, "k").writeExisting(7), "no Tally at the key \"k\" under the name 7");
        assertFails(() -> service.rows(TALLIES, "k").first().value().count++, "which it had only read");
        assertFails(() -> service.rows(Table.of("ab", Long.class, Tally.class), "k"), "does not declare the table");
        Service onlyRows = new Service(List.of(), TALLIES);
        assertThatThrownBy(() -> onlyRows.run(() -> onlyRows.write(Tally.class, "k")))
                .hasMessageContaining("stores(Tally.class)");
    }

    sealed interface Shape {}

    record Dot() implements Shape {}

    record Path(List<Integer> steps) implements Shape {}

    @Test
    void rowsMayBeRecordsOfASealedTypeWhoseContentsCannotChangeUnseen() {
        Table<Integer, Shape> table = Table.of("shapes", int.class, Shape.class);
        Service shapes = new Service(List.of(), table);
        shapes.run(() -> {
            shapes.rows(table, "k").put(1, new Dot());
            shapes.rows(table, "k").put(2, new Path(new ArrayList<>(List.of(5))));
        });
        assertThatThrownBy(() -> shapes.run(
                        () -> ((Path) shapes.rows(table, "k").get(2)).steps().add(6)))
                .isInstanceOf(CommandFailedException.class);
        shapes.run(() -> assertThat(shapes.rows(table, "k").stream().map(Row::value))
                .containsExactly(new Dot(), new Path(List.of(5))));
    }

    @Test
    void wrongDeclarationsAreRefusedAtStartUp() {
        record Holder(Tally tally) {}
        assertRefused("use a record, a concrete PRObject", Table.of("t", Long.class, String.class));
        assertRefused("cannot name a row", Table.of("t", Object.class, Amount.class));
        assertRefused("hold its key and name", Table.of("t", Long.class, Holder.class));
        assertRefused("Two tables are called \"a\"", AMOUNTS, Table.of("a", Long.class, Amount.class));
    }

    @Test
    void aVersionThatWouldMissOrMisreadARowRefusesToLoadIt() {
        record Turned(int group, int number) {}
        String row = AMOUNTS.format().encode(new Cell(1, 2));
        ByteSlice amount = TypeCodec.stored(Amount.class).encodeNamed(new Amount(3));
        assertThat(service.executor.objects().restore("k", row, amount, EncodingOrigin.STORAGE))
                .isEqualTo(amount);

        Table<Long, Amount> second = Table.of("second", Long.class, Amount.class);
        assertUnreadable(
                row,
                amount,
                "(1, 2) of the table \"a\". The components of Turned differ",
                Table.of("a", Turned.class, Amount.class));
        assertUnreadable(row, amount, "keep declaring it", second);
        assertUnreadable(row, amount, "Amount, not Tally", second, Table.of("a", Cell.class, Tally.class));
        assertUnreadable("0007", TypeCodec.stored(Tally.class).encodeNamed(new Tally()), "only in tables", TALLIES);
    }

    private void fillTallies(int count) {
        service.run(() -> IntStream.range(0, count).forEach(service.rows(TALLIES, "k")::write));
    }

    private void assertFails(Runnable handler, String words) {
        assertThatThrownBy(() -> service.run(handler))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining(words);
    }

    private static void assertRefused(String words, Table<?, ?>... tables) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Service(List.of(), tables))
                .withMessageContaining(words);
    }

    private static void assertUnreadable(String name, ByteSlice stored, String words, Table<?, ?>... tables) {
        assertThatThrownBy(() -> new Service(List.of(), tables)
                        .executor
                        .objects()
                        .restore("k", name, stored, EncodingOrigin.STORAGE))
                .isInstanceOf(ReplicaFatalError.class)
                .hasMessageContaining(words);
    }

    private static Cell anyCell(Random random) {
        return new Cell(random.nextInt(6) - 3, random.nextInt(20) - 10);
    }

    private static void change(Rows<Cell, Amount> rows, NavigableMap<Cell, Amount> model, Random random, int count) {
        for (int left = count; left > 0; left--) {
            Cell cell = anyCell(random);
            if (random.nextBoolean()) {
                model.put(cell, new Amount(random.nextInt()));
                rows.put(cell, model.get(cell));
            } else {
                model.remove(cell);
                rows.delete(cell);
            }
        }
    }

    private static Row<Cell, Amount> firstOf(NavigableMap<Cell, Amount> rows, Predicate<Cell> inside) {
        return rows.keySet().stream()
                .filter(inside)
                .findFirst()
                .map(cell -> new Row<>(cell, rows.get(cell)))
                .orElse(null);
    }
}
