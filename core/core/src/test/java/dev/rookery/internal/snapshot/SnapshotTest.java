package dev.rookery.internal.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.rookery.Counters;
import dev.rookery.Counters.Blob;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.internal.transport.PeerIdentity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    private record Item(String key, String name, ByteSlice encoded) {}

    private static final SizeLimits LIMITS = new SizeLimits(1 << 20);
    private static final List<ByteSlice> CROSSING =
            List.of(ByteSlice.of(new byte[] {1, 2}), ByteSlice.of(new byte[] {3}));

    private final CommandExecutor executor = new CommandExecutor(new Counters(), LIMITS);
    private final SessionTable sessions = new SessionTable(Duration.ofMinutes(1), 1 << 20);

    /** An empty partition. */
    private static final class Target {
        final ObjectStore store = new ObjectStore();
        final SessionTable sessions = new SessionTable(Duration.ofMinutes(1), 1 << 20);
        final List<ByteSlice> crossing = new ArrayList<>();
        final SnapshotReader reader;

        Target(CommandExecutor executor) {
            reader = SnapshotReader.into(
                    executor, false, store, sessions, record -> crossing.add(record.rest()), control -> {});
        }
    }

    @Test
    void objectsSessionsAndThePositionComeBackFromSmallBlocks() {
        sessions.advance(5000, true);
        SessionState session = sessions.open(PeerIdentity.UNKNOWN);
        session.accept(1, SessionOrdering.ANY).answer(Outcome.failed(new ArithmeticException("kept")));
        session.accept(2, SessionOrdering.ANY);
        List<Item> items = items(new Random(1));
        List<ByteSlice> blocks = snapshot(items);
        Target target = new Target(executor);

        for (ByteSlice block : blocks) {
            assertThat(target.reader.isComplete()).isFalse();
            target.reader.read(block);
        }

        assertThat(blocks).hasSizeGreaterThan(2).allMatch(block -> block.length() < 512 << 10);
        assertThat(target.reader.isComplete()).isTrue();
        assertThat(target.reader.checkpoint()).isEqualTo(new LogPosition(42, 7));
        assertThat(items)
                .allSatisfy(item -> assertThat(target.store.reader().get(item.key(), item.name()))
                        .isEqualTo(item.encoded()));
        assertThat(target.crossing).isEqualTo(CROSSING);
        assertThat(digest(items, target.sessions)).isEqualTo(digest(items, sessions));
        assertThat(target.sessions.find(session.id(), 1).outcome())
                .isEqualTo(sessions.find(session.id(), 1).outcome());
        assertThat(target.sessions.find(session.id(), 2).outcome()).isNull();
        assertThat(target.sessions.touch(session.id()).accept(2, SessionOrdering.ANY))
                .isNull();
        assertThat(target.sessions.open(PeerIdentity.UNKNOWN).id())
                .isEqualTo(sessions.open(PeerIdentity.UNKNOWN).id());
    }

    @Test
    void aFlippedBitOrABlockCutShortIsRefusedBeforeAnythingIsLoaded() {
        List<Item> items = items(new Random(1));
        ByteSlice first = snapshot(items).get(0);
        Seeds.forEach(100, random -> {
            byte[] block = first.toArray();
            int at = random.nextInt(random.nextBoolean() ? 8 : block.length);
            block[at] = (byte) (block[at] ^ (1 << random.nextInt(8)));
            ByteSlice damaged = ByteSlice.of(random.nextBoolean() ? block : Arrays.copyOf(block, at));
            Target target = new Target(executor);

            assertThatExceptionOfType(MalformedException.class).isThrownBy(() -> target.reader.read(damaged));
            assertThat(target.store
                            .reader()
                            .get(items.get(0).key(), items.get(0).name()))
                    .isNull();
        });
    }

    @Test
    void aMissingOrRepeatedBlockIsRefused() {
        List<ByteSlice> blocks = snapshot(items(new Random(1)));
        SnapshotReader reader = new Target(executor).reader;
        reader.read(blocks.get(0));

        for (ByteSlice wrong : List.of(blocks.get(0), blocks.get(2))) {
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
                .isThrownBy(() -> new Target(executor).reader.read(block.done()))
                .withMessageContainingAll("format " + next, "reads 1 to " + SnapshotFormat.VERSION);
    }

    @Test
    void recordsOutOfPlaceAreRefused() {
        ByteSlice header = ByteSlice.of(new byte[] {SnapshotFormat.HEADER, SnapshotFormat.VERSION, 0, 0});
        ByteSlice session = ByteSlice.of(new byte[] {SnapshotFormat.SESSION, 1, 0, 0, 0, 0, 0});
        ByteSlice end = ByteSlice.of(new byte[] {SnapshotFormat.END});

        for (List<ByteSlice> records : List.of(
                List.of(end),
                List.of(header, header),
                List.of(header, end, session),
                List.of(header, session, session))) {
            Encoder block = new Encoder().number(0);
            records.forEach(block::bytes);
            block.raw(SnapshotFormat.checksum(block.done()));

            assertThatExceptionOfType(MalformedException.class)
                    .isThrownBy(() -> new Target(executor).reader.read(block.done()))
                    .withMessageMatching(".*(out of order|twice).*");
        }
    }

    @Test
    void aClassThatTheServiceLacksStopsTheReplica() {
        Target older = new Target(new CommandExecutor(new StateMachine() {}, LIMITS));

        assertThatExceptionOfType(ReplicaFatalError.class)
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
        assertThat(digestWith(Outcome.done(ByteSlice.of(new byte[] {1}))))
                .isNotEqualTo(digestWith(Outcome.done(ByteSlice.of(new byte[] {2}))));
        assertThat(digestWith(Outcome.failed(new ArithmeticException("/ by zero"))))
                .isEqualTo(digestWith(Outcome.failed(new ArithmeticException())))
                .isNotEqualTo(digestWith(Outcome.done(ByteSlice.EMPTY)));
    }

    private List<Item> items(Random random) {
        return IntStream.range(0, 100)
                .mapToObj(i -> {
                    Blob blob = new Blob();
                    blob.bytes = new byte[random.nextInt(20_000)];
                    random.nextBytes(blob.bytes);
                    return new Item(
                            "key" + i / 3,
                            i % 3 == 0 ? "" : "name" + i,
                            TypeCodec.stored(Blob.class).encodeNamed(blob));
                })
                .toList();
    }

    private List<ByteSlice> snapshot(List<Item> items) {
        List<ByteSlice> blocks = new ArrayList<>();
        show(items, sessions, new SnapshotWriter(new LogPosition(42, 7), blocks::add));
        return blocks;
    }

    private static String digestWith(Outcome outcome) {
        SessionTable one = new SessionTable(Duration.ofMinutes(1), 1 << 20);
        one.open(PeerIdentity.UNKNOWN).accept(1, SessionOrdering.ANY).answer(outcome);
        return digest(List.of(), one);
    }

    private static String digest(List<Item> items, SessionTable sessions) {
        SnapshotDigest digest = new SnapshotDigest();
        show(items, sessions, digest);
        return digest.value();
    }

    private static void show(List<Item> items, SessionTable sessions, SnapshotSink sink) {
        items.forEach(item -> sink.object(item.key(), item.name(), item.encoded()));
        sink.finish(sessions.beginSnapshot().get(), CROSSING, ByteSlice.EMPTY);
    }
}
