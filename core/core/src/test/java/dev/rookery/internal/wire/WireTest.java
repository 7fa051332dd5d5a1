package dev.rookery.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.rookery.Node;
import dev.rookery.Rates;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

public class WireTest {
    @Test
    void primitivesComeBackAsTheyWere() {
        Seeds.forEach(500, random -> {
            long number = number(random);
            String text = text(random);
            ByteSlice bytes = bytes(random);
            Decoder in = new Decoder(
                    new Encoder(0).text(text).number(number).bytes(bytes).done());

            assertThat(List.of(in.text(), in.number(), in.bytes())).containsExactly(text, number, bytes);
            assertThat(in.hasMore()).isFalse();
            assertThat(Encoder.sizeOf(number))
                    .isEqualTo(new Encoder().number(number).size());
            assertThat(Encoder.sizeOf(text)).isEqualTo(new Encoder().text(text).size());
        });
    }

    @Test
    void everyKindOfFrameComesBackAsItWas() {
        Stream<Class<?>> nested = Stream.of(Frame.class, AdminFrame.class, PollFrame.class)
                .flatMap(family -> Arrays.stream(family.getDeclaredClasses()));
        assertThat(frames(new Random(0)).stream().<Class<?>>map(Frame::getClass).distinct())
                .containsExactlyInAnyOrder(Stream.concat(nested, Stream.of(ReplicaStatus.class))
                        .filter(Frame.class::isAssignableFrom)
                        .toArray(Class<?>[]::new));
        Seeds.forEach(
                200,
                random -> frames(random)
                        .forEach(frame ->
                                assertThat(Frame.read(written(frame::write))).isEqualTo(frame)));
    }

    @Test
    void envelopesAndOutcomesComeBackAsTheyWere() {
        Seeds.forEach(500, random -> {
            Envelope envelope = envelope(random);
            Outcome outcome = outcome(random);

            assertThat(Envelope.read(envelope.type(), envelope.body())).isEqualTo(envelope);
            assertThat(envelope.bodyLength()).isEqualTo(envelope.body().length());
            assertThat(Outcome.read(new Decoder(written(outcome::write)))).isEqualTo(outcome);
        });
    }

    @Test
    void damagedBytesAreReadOrMalformedAndNothingElse() {
        Seeds.forEach(1000, random -> {
            for (Frame frame : frames(random)) {
                readOrMalformed(damaged(written(frame::write), random), bytes -> {
                    if (Frame.read(bytes) instanceof Frame.Submit submit) {
                        RequestBatch requests = submit.requests();
                        requests.forEach((index, number, type, turn, body) ->
                                Envelope.read(requests.types().get(type), body));
                    }
                });
            }
            readOrMalformed(damaged(envelope(random).body(), random), bytes -> Envelope.read("", bytes));
            readOrMalformed(
                    damaged(written(outcome(random)::write), random), bytes -> Outcome.read(new Decoder(bytes)));
        });
    }

    @Test
    void aLengthIsCheckedBeforeAnythingIsAllocatedOrReadPastTheEnd() {
        ByteSlice huge = new Encoder().number(Integer.MAX_VALUE).done();
        ByteSlice slice = new ByteSlice(new byte[] {2, 'a', 'b'}, 0, 2);
        for (ByteSlice bytes : List.of(huge, slice)) {
            assertThatExceptionOfType(MalformedException.class).isThrownBy(new Decoder(bytes)::text);
            assertThatExceptionOfType(MalformedException.class).isThrownBy(new Decoder(bytes)::bytes);
            assertThatExceptionOfType(MalformedException.class)
                    .isThrownBy(() -> new Decoder(bytes).list(Decoder::flag));
        }
    }

    @Test
    void aListIsRefusedByItsCountBeforeAnyItemIsMade() {
        ByteSlice many = new Encoder()
                .number(1 << 20)
                .raw(ByteSlice.of(new byte[1 << 20]))
                .done();

        for (Encoder start : List.of(
                new Encoder().number(7).number(0),
                new Encoder().number(7).number(0).number(0),
                new Encoder().number(38).number(0).number(0))) {
            assertThatExceptionOfType(MalformedException.class)
                    .isThrownBy(() -> Frame.read(start.raw(many).done()))
                    .withMessageStartingWith("1048576 is not between");
        }
    }

    @Test
    void stepsDoNotNest() {
        Outcome inner = Outcome.of(List.of(new Outcome.Part("a", Outcome.NOTHING)), 100);
        Outcome outer = new Outcome(Outcome.Kind.PARTS, written(out -> inner.write(out.text("b"))));

        assertThatExceptionOfType(MalformedException.class).isThrownBy(outer::comparable);
    }

    @Test
    void theStartOfAGreetingAndARefusalAreFixedSoThatAnyTwoVersionsCanPart() {
        ByteSlice future = ByteSlice.of(HexFormat.of().parseHex("01" + "f9e495dbf6ed9b29" + "63" + "ffffff"));

        assertThat(((Frame.Hello) Frame.read(future)).version()).isEqualTo(99);
        assertThat(written(new Frame.Refused("no")::write).toArray()).containsExactly(2, 2, 'n', 'o');
    }

    @Test
    void quotedTextIsShortAndOnOneLine() {
        assertThat(MessageText.quote("a\nb\u001b[0m")).isEqualTo("\"a\\u000ab\\u001b[0m\"");
        assertThat(MessageText.quote("x".repeat(10_000))).hasSizeLessThan(200).endsWith("...\"");
    }

    private static void readOrMalformed(ByteSlice bytes, Consumer<ByteSlice> reader) {
        try {
            reader.accept(bytes);
        } catch (MalformedException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }

    private static ByteSlice damaged(ByteSlice bytes, Random random) {
        byte[] copy = bytes.toArray();
        for (int flips = random.nextInt(4); flips > 0; flips--) {
            copy[random.nextInt(copy.length)] = (byte) random.nextInt();
        }
        return ByteSlice.of(random.nextBoolean() ? copy : Arrays.copyOf(copy, random.nextInt(copy.length + 4)));
    }

    private static ByteSlice written(Consumer<Encoder> writer) {
        Encoder out = new Encoder();
        writer.accept(out);
        return out.done();
    }

    /** One of each kind. */
    public static List<Frame> frames(Random random) {
        return List.of(
                new Frame.Hello(
                        Frame.VERSION, text(random), random.nextInt(1024), text(random), random.nextInt(75_000)),
                new Frame.Refused(text(random)),
                new Frame.Redirect(random.nextInt(4) - 1),
                new Frame.Heartbeat(),
                new Frame.Attach(number(random)),
                new Frame.Accepted(number(random), random.nextInt(1 << 26), random.nextBoolean(), number(random)),
                new Frame.Introduce(random.nextInt(1024), number(random), random.nextBoolean()),
                new Frame.Introduced(random.nextBoolean(), random.nextLong()),
                new PollFrame.Ask(
                        random.nextBoolean(), List.of(new PollFrame.CommandId(number(random), number(random)))),
                new PollFrame.Report(
                        -7,
                        number(random),
                        number(random),
                        number(random),
                        random.nextBoolean(),
                        random.nextBoolean(),
                        List.of(PollFrame.State.values()),
                        List.of(new PollFrame.CommandId(number(random), number(random))),
                        new PollFrame.Standing(number(random), PollFrame.Readiness.READY, false, number(random), true)),
                new AdminFrame.SaveSnapshot(),
                new AdminFrame.AskKeySlots(),
                new AdminFrame.AskResize(ByteSlice.of(new byte[] {1, 2})),
                new AdminFrame.ResizeEnded("why"),
                new AdminFrame.AskSchema(),
                new AdminFrame.ActiveSchema(text(random)),
                new AdminFrame.ActFor(text(random)),
                new AdminFrame.KeySlots(number(random), bytes(random)),
                new AdminFrame.SnapshotSaved(number(random)),
                new Frame.Reads(random.nextBoolean()),
                new Frame.Submit(requests(random)),
                new Frame.Replies(bytes(random)),
                new Frame.Expired(),
                new Frame.Detach(),
                new Frame.Join(random.nextInt(1024), text(random), number(random)),
                new Frame.PartitionMessages(bytes(random)),
                new AdminFrame.AskStatus(random.nextBoolean()),
                new ReplicaStatus(
                        random.nextBoolean(),
                        random.nextBoolean(),
                        number(random),
                        text(random),
                        text(random),
                        number(random),
                        number(random),
                        new Rates(random.nextDouble(), 8, 0),
                        PartitionSet.initial(3),
                        random.nextInt(1000),
                        random.nextInt(1000),
                        new ReplicaStatus.QueueDepths(1, 2, 3, 4, 5, random.nextInt(1000)),
                        new ReplicaStatus.BuildInfo(
                                random.nextLong(), random.nextLong(), random.nextBoolean(), random.nextLong()),
                        random.nextBoolean()
                                ? new ReplicaStatus.MemberInfo(
                                        number(random), text(random), text(random), roster(random))
                                : null),
                new AdminFrame.AskPartitions(),
                new AdminFrame.Partitions(
                        PartitionSet.initial(2).with(2 + random.nextInt(1000)).without(0)),
                new Frame.Join(Node.ORACLE, text(random), 0),
                new AdminFrame.AskSnapshot(number(random), random.nextBoolean()),
                new AdminFrame.AskBackup(number(random)),
                new AdminFrame.Members(random.nextInt(1024), roster(random)),
                new AdminFrame.ChangeMembers(random.nextInt(4) - 1, random.nextBoolean() ? member(random) : null),
                new AdminFrame.TransferLeadership(random.nextInt(100)),
                new AdminFrame.Done(),
                new AdminFrame.AskDigest(random.nextBoolean(), number(random), number(random)),
                new AdminFrame.Digest(random.nextBoolean(), random.nextBoolean(), number(random)),
                new AdminFrame.Chunk(bytes(random)),
                new AdminFrame.NextChunk(),
                new Frame.Events(bytes(random)),
                new Frame.Cancel(number(random)));
    }

    private static GroupConfiguration roster(Random random) {
        return new GroupConfiguration(
                number(random),
                Stream.generate(() -> member(random)).limit(random.nextInt(4)).toList());
    }

    private static Member member(Random random) {
        return new Member(
                random.nextInt(100), number(random), "::1", random.nextInt(1, 65_536), random.nextInt(1, 65_536));
    }

    private static RequestBatch requests(Random random) {
        long acknowledged = 1000L + random.nextInt(1 << 20);
        List<Long> stillOpen = new ArrayList<>();
        random.longs(random.nextInt(4), 1, acknowledged).sorted().forEach(stillOpen::add);
        Encoder commands = new Encoder();
        int count = random.nextInt(4);
        for (int i = 1; i <= count; i++) {
            RequestBatch.begin(commands, acknowledged + i, random.nextInt(2), any(SessionOrdering.values(), random))
                    .bytes(envelope(random).body());
        }
        return new RequestBatch(acknowledged, stillOpen, List.of(text(random), text(random)), count, commands.done());
    }

    private static Envelope envelope(Random random) {
        Footprint footprint = switch (random.nextInt(6)) {
            case 0 -> Footprint.everything();
            case 1 -> Footprint.readsEverything();
            default ->
                Footprint.of(Stream.generate(() -> new Footprint.Entry(
                                text(random), random.nextBoolean() ? null : text(random), random.nextBoolean()))
                        .limit(random.nextInt(5))
                        .toArray(Footprint.Entry[]::new));
        };
        return new Envelope(text(random), footprint, bytes(random));
    }

    private static Outcome outcome(Random random) {
        return new Outcome(any(Outcome.Kind.values(), random), bytes(random));
    }

    private static <T> T any(T[] choices, Random random) {
        return choices[random.nextInt(choices.length)];
    }

    private static long number(Random random) {
        return random.nextLong() >> random.nextInt(Long.SIZE);
    }

    /** Any UTF-16 units, so also halves of surrogate pairs. */
    private static String text(Random random) {
        return random.ints(random.nextInt(8), 0, random.nextBoolean() ? 0x82 : 0x10000)
                .mapToObj(unit -> String.valueOf((char) unit))
                .collect(Collectors.joining());
    }

    private static ByteSlice bytes(Random random) {
        byte[] array = new byte[2 + random.nextInt(200)];
        random.nextBytes(array);
        return new ByteSlice(array, 1, array.length - 2);
    }
}
