package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.Ref;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.testsupport.Seeds;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TypeCodecTest {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({@JsonSubTypes.Type(Circle.class), @JsonSubTypes.Type(Dot.class), @JsonSubTypes.Type(Flags.class)})
    sealed interface Shape {}

    record Circle(double radius) implements Shape {}

    record Dot() implements Shape {}

    /** CBOR alone could not hold it. */
    @Encoded(FlagsCodec.class)
    record Flags(BitSet bits) implements Shape {}

    static final class FlagsCodec implements Codec<Flags> {
        @Override
        public void write(Flags value, DataOutput out) throws IOException {
            out.writeLong(value.bits().isEmpty() ? 0 : value.bits().toLongArray()[0]);
        }

        @Override
        public Flags read(DataInput in) throws IOException {
            return new Flags(BitSet.valueOf(new long[] {in.readLong()}));
        }
    }

    static final class Rich extends PRObject {
        long number;
        String text;
        byte[] bytes;
        BigDecimal money;
        UUID id;
        ZonedDateTime time;
        Duration duration;
        DayOfWeek day;
        Optional<String> maybe;
        Ref<Rich> next;
        Flags flags;
        final List<Shape> shapes = new ArrayList<>();
        final SortedMap<Long, String> sorted = new TreeMap<>();
        final LinkedHashMap<String, Integer> linked = new LinkedHashMap<>();
    }

    @WireName("Account")
    static final class OldAccount extends PRObject {
        long cents = 5;
        String owner = "ann";
    }

    @WireName("Account")
    static final class ReorderedAccount extends PRObject {
        String owner = "ann";
        transient long cache = 9;
        long cents = 5;
    }

    @WireName("Account")
    static final class NewAccount extends PRObject {
        long cents;
        String owner;
        String currency = "EUR";
    }

    private final TypeCodec rich = TypeCodec.stored(Rich.class);

    @Test
    void anObjectComesBackAsItWasAndThenHasTheSameBytes() {
        Seeds.forEach(200, random -> {
            Rich original = anyRich(random);
            ByteSlice bytes = rich.encode(original);
            Rich copy = (Rich) rich.decode(bytes);

            assertThat(copy).usingRecursiveComparison().isEqualTo(original);
            assertThat(copy.linked).containsExactlyEntriesOf(original.linked);
            assertThat(rich.encode(copy)).isEqualTo(bytes);
        });
    }

    @Test
    void aListedSubtypeMayHaveItsOwnCodec() {
        record Draw() implements Command<Shape> {}
        TypeCodec shapes = CommandType.of(Draw.class).result();
        Flags flags = new Flags(BitSet.valueOf(new long[] {5}));

        assertThat(shapes.decode(shapes.encode(flags))).isEqualTo(flags);
    }

    @Test
    void theOrderOfFieldsAndTransientOnesLeaveTheBytesAlone() {
        assertThat(TypeCodec.stored(ReorderedAccount.class).encode(new ReorderedAccount()))
                .isEqualTo(TypeCodec.stored(OldAccount.class).encode(new OldAccount()));
    }

    @Test
    void aStoredClassMayGainFieldsAndChangeItsName() {
        TypeCodec older = TypeCodec.stored(OldAccount.class);
        TypeCodec newer = TypeCodec.stored(NewAccount.class);

        NewAccount upgraded = (NewAccount) newer.decode(older.encode(new OldAccount()));

        assertThat(List.of(older.name(), newer.name())).containsOnly("Account");
        assertThat(List.of(upgraded.cents, upgraded.owner, upgraded.currency)).containsExactly(5L, "ann", "EUR");
        upgraded.cents = 6;
        assertThat(((OldAccount) older.decode(newer.encode(upgraded))).cents).isEqualTo(6);
    }

    @Test
    void aCommandMayGainFieldsWhichOlderCodeRefusesOnlyWhenTheyAreSet() {
        record Pay(long cents) implements Command<Void> {}
        @WireName("Pay")
        record PayWithNote(long cents, String note, int urgency) implements Command<Void> {}
        TypeCodec older = CommandType.of(Pay.class).command();
        TypeCodec newer = CommandType.of(PayWithNote.class).command();

        assertThat(newer.name()).isEqualTo(older.name());
        assertThat(newer.decode(older.encode(new Pay(5)))).isEqualTo(new PayWithNote(5, null, 0));
        assertThat(older.decode(newer.encode(new PayWithNote(5, null, 0)))).isEqualTo(new Pay(5));
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> older.decode(newer.encode(new PayWithNote(5, "rent", 0))))
                .withMessageContaining("note");
    }

    @Test
    void aTypeWithItsOwnCodecIsWrittenByItAlone() {
        record Ask() implements Command<Flags> {}
        TypeCodec codec = CommandType.of(Ask.class).result();

        assertThat(codec.encode(new Flags(BitSet.valueOf(new long[] {7}))).toArray())
                .containsExactly(0x48, 0, 0, 0, 0, 0, 0, 0, 7);
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> codec.decode(ByteSlice.of(new byte[] {0x41, 7})))
                .withMessageContaining("Flags cannot be decoded");
    }

    @Test
    void damagedBytesAreDecodedOrRefusedAndNothingElse() {
        Seeds.forEach(1000, random -> {
            byte[] bytes = rich.encode(anyRich(random)).toArray();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                rich.decode(ByteSlice.of(
                        random.nextBoolean() ? bytes : Arrays.copyOf(bytes, random.nextInt(bytes.length))));
            } catch (CodecException e) {
                assertThat(e.getMessage()).startsWith("Rich cannot be decoded").doesNotContain("\n");
            }
        });
    }

    @Test
    void nestingThatWouldExhaustTheStackIsRefusedBothWays() {
        record Chain(Chain next) implements Command<Void> {}
        TypeCodec codec = CommandType.of(Chain.class).command();
        Chain chain = null;
        for (int i = 0; i < 100_000; i++) {
            chain = new Chain(chain);
        }
        Chain deep = chain;
        byte[] link = {(byte) 0xA1, 0x64, 'n', 'e', 'x', 't'};
        byte[] nested = new byte[100_000 * link.length];
        for (int i = 0; i < nested.length; i++) {
            nested[i] = link[i % link.length];
        }

        assertThatExceptionOfType(CodecException.class).isThrownBy(() -> codec.encode(deep));
        assertThatExceptionOfType(CodecException.class).isThrownBy(() -> codec.decode(ByteSlice.of(nested)));
    }

    private static Rich anyRich(Random random) {
        Rich rich = new Rich();
        rich.number = random.nextLong();
        rich.text = random.nextInt(8) == 0 ? null : text(random);
        rich.bytes = new byte[random.nextInt(9)];
        random.nextBytes(rich.bytes);
        rich.money = BigDecimal.valueOf(10L * random.nextInt(), random.nextInt(7) - 2);
        rich.id = new UUID(random.nextLong(), random.nextLong());
        rich.time = Instant.ofEpochSecond(random.nextInt(Integer.MAX_VALUE), random.nextInt(1_000_000_000))
                .atZone(ZoneId.of(random.nextBoolean() ? "Europe/Zurich" : "-03:00"));
        rich.duration = Duration.ofNanos(random.nextLong());
        rich.day = DayOfWeek.of(1 + random.nextInt(7));
        rich.maybe = random.nextBoolean() ? Optional.empty() : Optional.of(text(random));
        rich.next = Ref.to(text(random), text(random));
        rich.flags = new Flags(BitSet.valueOf(new long[] {random.nextLong()}));
        for (int i = random.nextInt(5); i > 0; i--) {
            rich.shapes.add(random.nextBoolean() ? new Dot() : new Circle(random.nextGaussian()));
            rich.sorted.put(random.nextLong(), text(random));
            rich.linked.put("k" + random.nextInt(), random.nextInt());
        }
        return rich;
    }

    /** Any UTF-16 units, and often halves of surrogate pairs. */
    private static String text(Random random) {
        return random.ints(random.nextInt(6), random.nextBoolean() ? 0 : 0xD700, 0xE100)
                .mapToObj(unit -> String.valueOf((char) unit))
                .collect(Collectors.joining());
    }

    static final class Reals extends PRObject {
        double plain;
        Float boxed;
        double[] doubles;
        float[] floats;
        OptionalDouble optional;
    }

    @Test
    void everyNaNHasOneEncoding() {
        List<ByteSlice> encodings = Stream.of(0x7FF8_0000_0000_0000L, 0xFFF8_0000_0000_0000L)
                .map(bits -> {
                    Reals reals = new Reals();
                    reals.plain = Double.longBitsToDouble(bits);
                    reals.boxed = Float.intBitsToFloat((int) (bits >>> 32));
                    reals.doubles = new double[] {reals.plain};
                    reals.floats = new float[] {reals.boxed};
                    reals.optional = OptionalDouble.of(reals.plain);
                    return TypeCodec.stored(Reals.class).encode(reals);
                })
                .toList();

        assertThat(encodings.get(1)).isEqualTo(encodings.get(0));
    }

    @Test
    void aFailureWhoseReasonWasDroppedIsStillAFailure() {
        record Pay() implements Command<Void> {}
        Outcome withoutReason = Outcome.failed(new ArithmeticException()).comparable();

        assertThatThrownBy(() -> CommandType.of(Pay.class).resultOf(new Pay(), withoutReason))
                .isInstanceOf(CommandFailedException.class);
    }
}
