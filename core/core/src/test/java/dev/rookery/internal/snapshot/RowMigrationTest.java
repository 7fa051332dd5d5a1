package dev.rookery.internal.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.PRObject;
import dev.rookery.Row;
import dev.rookery.RowMigration;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.ChunkedObject;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.table.NameFormat;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class RowMigrationTest {
    @WireName("Entry")
    static final class OldList extends PRObject {
        List<Integer> numbers = List.of();
    }

    static final class Holder extends PRObject {
        OldList list;
    }

    static final class Plain extends PRObject {}

    record Entry(String origin) {}

    private static final Table<Integer, Entry> ENTRIES = Table.of("entries", Integer.class, Entry.class);
    private static final RowMigration<OldList, Integer, Entry> SPLIT = (key, name, old) -> old.numbers.stream()
            .map(number -> new Row<>(number, new Entry(key + "/" + name)))
            .toList();

    private static final class Service extends StateMachine {
        Service(Consumer<Service> declarations) {
            stores(ENTRIES);
            declarations.accept(this);
        }

        <O extends PRObject> void migrate(Class<O> type, RowMigration<O, Integer, Entry> migration) {
            migrates(type, ENTRIES, migration);
        }

        void store(Class<? extends PRObject> type) {
            stores(type);
        }
    }

    private final CommandExecutor executor = executor(service -> service.migrate(OldList.class, SPLIT));
    private final ObjectStore store = new ObjectStore();
    private final ObjectLoader snapshot = new ObjectLoader(executor.objects(), false, store);

    @Test
    void aSnapshotsObjectsAreReplacedByTheirRowsAndItsRowsStay() {
        snapshot.object("k", "", list(1, 2));
        snapshot.object("k", "none", list());
        snapshot.object("k", "a", list(3));
        snapshot.object("k", row(4), entry("row"));

        assertThat(stored())
                .isEqualTo(
                        Map.of(row(1), entry("k/"), row(2), entry("k/"), row(3), entry("k/a"), row(4), entry("row")));
    }

    @Test
    void aSnapshotIsRefusedIfARowWouldReplaceAnother() {
        snapshot.object("k", "a", list(1));

        assertCollides("b", list(1));
        assertCollides("c", list(2, 2));
        assertCollides(row(1), entry("row"));
    }

    @Test
    void aRestoreLeavesNoPiecesAndCanBeRunAgainButReplacesNoOtherRow() {
        ByteSlice whole = list(1, 2);
        for (int run = 0; run < 2; run++) {
            restore("a", 0, false, new ByteSlice(whole.array(), 0, 3));
            assertThat(restore("a", 1, true, new ByteSlice(whole.array(), 3, whole.length() - 3))
                            .kind())
                    .isEqualTo(Outcome.Kind.DONE);
        }
        assertThat(restore("b", 0, true, list(3, 2)).reason()).contains("Two rows would be stored");

        assertThat(stored()).isEqualTo(Map.of(row(1), entry("k/a"), row(2), entry("k/a")));
    }

    @Test
    void aMigrationThatThrowsStopsTheLoadAndNamesTheObject() {
        CommandExecutor failing = executor(service -> service.migrate(OldList.class, (key, name, old) -> {
            throw new IllegalStateException("no number");
        }));

        assertThatThrownBy(() -> failing.objects().load("k", "a", list(), EncodingOrigin.STORAGE))
                .isInstanceOf(ReplicaFatalError.class)
                .hasMessageContainingAll("\"k\"", "\"a\"", "no number");
    }

    @Test
    void aWrongDeclarationIsRefused() {
        assertRefused("two migrations", service -> {
            service.migrate(OldList.class, SPLIT);
            service.migrate(OldList.class, SPLIT);
        });
        assertRefused("both stores and migrates", service -> {
            service.migrate(Plain.class, (key, name, old) -> List.of());
            service.store(Plain.class);
        });
        assertRefused("cannot follow", service -> service.migrate(Holder.class, (key, name, old) -> List.of()));
    }

    private void assertCollides(String name, ByteSlice encoded) {
        assertThatThrownBy(() -> snapshot.object("k", name, encoded))
                .isInstanceOf(ReplicaFatalError.class)
                .hasMessageContaining("Two rows would be stored");
    }

    private static void assertRefused(String words, Consumer<Service> declarations) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> executor(declarations))
                .withMessageContaining(words);
    }

    private Outcome restore(String name, int index, boolean last, ByteSlice piece) {
        Encoder content = new Encoder();
        ChunkedObject.write(content, "k", name, index, last, piece);
        LocalView view = new LocalView(store);
        Outcome outcome = executor.execute(
                new Invocation(BackupCommandType.LOAD.envelope(1, Footprint.writes("k"), content.done()), 0, 0, ""),
                view);
        view.commit();
        return outcome;
    }

    private Map<String, ByteSlice> stored() {
        Map<String, ByteSlice> objects = new HashMap<>();
        store.reader().forEach((key, name, encoded) -> objects.put(name, encoded.copy()));
        return objects;
    }

    private static CommandExecutor executor(Consumer<Service> declarations) {
        return new CommandExecutor(new Service(declarations), new SizeLimits(1 << 20));
    }

    private static String row(int number) {
        return new NameFormat<>("entries", Integer.class).encode(number);
    }

    private static ByteSlice entry(String origin) {
        return TypeCodec.stored(Entry.class).encodeNamed(new Entry(origin));
    }

    private static ByteSlice list(Integer... numbers) {
        OldList list = new OldList();
        list.numbers = List.of(numbers);
        return TypeCodec.stored(OldList.class).encodeNamed(list);
    }
}
