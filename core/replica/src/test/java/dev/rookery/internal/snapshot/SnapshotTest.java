package dev.rookery.internal.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.rookery.Counters;
import dev.rookery.Counters.Blob;
import dev.rookery.Seeds;
import dev.rookery.StateMachine;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.state.Accident;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Source;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Turn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    private record Item(String key, String name, Bytes encoded) {}

    private static final Limits LIMITS = new Limits(1 << 20);
    private static final List<Bytes> CROSSING = List.of(Bytes.of(new byte[] {1, 2}), Bytes.of(new byte[] {3}));

    private final Service service = new Service(new Counters(), LIMITS);
    private final Sessions sessions = new Sessions(Duration.ofMinutes(1), 1 << 20);

    /** An empty partition. */
    private static final class Target {
        final Store store = new Store();
        final Sessions sessions = new Sessions(Duration.ofMinutes(1), 1 << 20);
        final List<Bytes> crossing = new ArrayList<>();
        final SnapshotReader reader;

        Target(Service service) {
            reader = SnapshotReader.into(
                    service, Source.STORAGE, store, sessions, record -> crossing.add(record.rest()), control -> {});
        }
    }

    @Test
    void objectsSessionsAndThePositionComeBackFromSmallBlocks() {
        sessions.advance(5000, true);
        Session session = sessions.open(Peer.UNKNOWN);
        session.accept(1, Turn.ANY).answer(Outcome.failed(new ArithmeticException("kept")));
        session.accept(2, Turn.ANY);
        List<Item> items = items(new Random(1));
        List<Bytes> blocks = snapshot(items);
        Target target = new Target(service);

        for (Bytes block : blocks) {
            assertThat(target.reader.isComplete()).isFalse();
            target.reader.read(block);
        }

        assertThat(blocks).hasSizeGreaterThan(2).allMatch(block -> block.length() < 512 << 10);
        assertThat(target.reader.isComplete()).isTrue();
        assertThat(target.reader.checkpoint()).isEqualTo(new Checkpoint(42, 7));
        assertThat(items)
                .allSatisfy(item -> assertThat(service.encode(target.store.get(item.key(), item.name())))
                        .isEqualTo(item.encoded()));
        assertThat(target.crossing).isEqualTo(CROSSING);
        assertThat(digest(items, target.sessions)).isEqualTo(digest(items, sessions));
        assertThat(target.sessions.find(session.id(), 1).outcome())
                .isEqualTo(sessions.find(session.id(), 1).outcome());
        assertThat(target.sessions.find(session.id(), 2).outcome()).isNull();
        assertThat(target.sessions.touch(session.id()).accept(2, Turn.ANY)).isNull();
        assertThat(target.sessions.open(Peer.UNKNOWN).id())
                .isEqualTo(sessions.open(Peer.UNKNOWN).id());
    }

    @Test
    void aFlippedBitOrABlockCutShortIsRefusedBeforeAnythingIsLoaded() {
        List<Item> items = items(new Random(1));
        Bytes first = snapshot(items).get(0);
        Seeds.forAll(100, random -> {
            byte[] block = first.toArray();
            int at = random.nextInt(random.nextBoolean() ? 8 : block.length);
            block[at] = (byte) (block[at] ^ (1 << random.nextInt(8)));
            Bytes damaged = Bytes.of(random.nextBoolean() ? block : Arrays.copyOf(block, at));
            Target target = new Target(service);

            assertThatExceptionOfType(MalformedException.class).isThrownBy(() -> target.reader.read(damaged));
            assertThat(target.store.get(items.get(0).key(), items.get(0).name()))
                    .isNull();
        });
    }

    @Test
    void aMissingOrRepeatedBlockIsRefused() {
        List<Bytes> blocks = snapshot(items(new Random(1)));
        SnapshotReader reader = new Target(service).reader;
        reader.read(blocks.get(0));

        for (Bytes wrong : List.of(blocks.get(0), blocks.get(2))) {
            assertThatExceptionOfType(MalformedException.class)
                    .isThrownBy(() -> reader.read(wrong))
                    .withMessageContaining("block 1");
        }
    }

    @Test
    void anotherFormatIsRefusedWithBothVersions() {
        int next = SnapshotFormat.VERSION + 1;
        Encoder block = new Encoder()
                .number(0)
                .bytes(new Encoder().number(SnapshotFormat.HEADER).number(next).done());
        block.raw(SnapshotFormat.checksum(block.done()));

        assertThatExceptionOfType(MalformedException.class)
                .isThrownBy(() -> new Target(service).reader.read(block.done()))
                .withMessageContainingAll("format " + next, "reads 1 to " + SnapshotFormat.VERSION);
    }

    @Test
    void recordsOutOfPlaceAreRefused() {
        Bytes header = Bytes.of(new byte[] {SnapshotFormat.HEADER, SnapshotFormat.VERSION, 0, 0});
        Bytes session = Bytes.of(new byte[] {SnapshotFormat.SESSION, 1, 0, 0, 0, 0, 0});
        Bytes end = Bytes.of(new byte[] {SnapshotFormat.END});

        for (List<Bytes> records : List.of(
                List.of(end),
                List.of(header, header),
                List.of(header, end, session),
                List.of(header, session, session))) {
            Encoder block = new Encoder().number(0);
            records.forEach(block::bytes);
            block.raw(SnapshotFormat.checksum(block.done()));

            assertThatExceptionOfType(MalformedException.class)
                    .isThrownBy(() -> new Target(service).reader.read(block.done()))
                    .withMessageMatching(".*(out of place|twice).*");
        }
    }

    @Test
    void aClassThatTheServiceLacksStopsTheReplica() {
        Target older = new Target(new Service(new StateMachine() {}, LIMITS));

        assertThatExceptionOfType(Accident.class)
                .isThrownBy(() -> snapshot(items(new Random(1))).forEach(older.reader::read))
                .withMessageContainingAll("\"Blob\"", "upgrade");
    }

    @Test
    void aDigestIgnoresTheOrderOfObjectsAndNothingElseAboutThem() {
        List<Item> items = new ArrayList<>(items(new Random(1)).subList(0, 5));
        String digest = digest(items, sessions);
        Collections.reverse(items);
        assertThat(digest(items, sessions)).isEqualTo(digest);

        Item item = items.remove(0);
        assertThat(digest(items, sessions)).isNotEqualTo(digest);
        for (Item changed : List.of(
                new Item(item.key() + "'", item.name(), item.encoded()),
                new Item(item.key(), item.name() + "'", item.encoded()),
                new Item(item.key(), item.name(), items.get(0).encoded()))) {
            items.add(changed);
            assertThat(digest(items, sessions)).isNotEqualTo(digest);
            items.remove(changed);
        }
    }

    @Test
    void aDigestCoversResultsButNotTheWordingOfFailures() {
        assertThat(digestWith(Outcome.done(Bytes.of(new byte[] {1}))))
                .isNotEqualTo(digestWith(Outcome.done(Bytes.of(new byte[] {2}))));
        assertThat(digestWith(Outcome.failed(new ArithmeticException("/ by zero"))))
                .isEqualTo(digestWith(Outcome.failed(new ArithmeticException())))
                .isNotEqualTo(digestWith(Outcome.done(Bytes.EMPTY)));
    }

    private List<Item> items(Random random) {
        return IntStream.range(0, 100)
                .mapToObj(i -> {
                    Blob blob = new Blob();
                    blob.bytes = new byte[random.nextInt(20_000)];
                    random.nextBytes(blob.bytes);
                    return new Item("key" + i / 3, i % 3 == 0 ? "" : "name" + i, service.encode(blob));
                })
                .toList();
    }

    private List<Bytes> snapshot(List<Item> items) {
        List<Bytes> blocks = new ArrayList<>();
        show(items, sessions, new SnapshotWriter(new Checkpoint(42, 7), blocks::add));
        return blocks;
    }

    private static String digestWith(Outcome outcome) {
        Sessions one = new Sessions(Duration.ofMinutes(1), 1 << 20);
        one.open(Peer.UNKNOWN).accept(1, Turn.ANY).answer(outcome);
        return digest(List.of(), one);
    }

    private static String digest(List<Item> items, Sessions sessions) {
        Digest digest = new Digest();
        show(items, sessions, digest);
        return digest.value();
    }

    private static void show(List<Item> items, Sessions sessions, Image image) {
        items.forEach(item -> image.object(item.key(), item.name(), item.encoded()));
        image.finish(sessions.cut().get(), CROSSING, Bytes.EMPTY);
    }
}
