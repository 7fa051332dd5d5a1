package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.beans.ConstructorProperties;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jackson is the oracle: a shortcut gives what Jackson gives, or gives up. */
class FastCodecTest {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    interface Named {}

    /** As many bytes as it says, and no name. */
    @Encoded(RunCodec.class)
    record Run(int length) implements Named {}

    static final class RunCodec implements Codec<Run> {
        @Override
        public void write(Run run, DataOutput out) throws IOException {
            out.write(new byte[run.length()]);
        }

        @Override
        public Run read(DataInput in) throws IOException {
            return new Run(in.skipBytes(Integer.MAX_VALUE));
        }
    }

    static class Base {
        long zeta;
        transient int unsaved = 7;
    }

    static final class Row extends Base {
        String name = "unnamed";
        Integer count;
        byte[] raw;

        /** Jackson does not call it. */
        public void setName(String ignored) {
            name = "set";
        }
    }

    record Order(String who, int amount, Long big, boolean paid, Boolean maybe, List<Row> rows, Run run) {
        /** Nor this. */
        @Override
        public int amount() {
            return 0;
        }
    }

    record Positive(int number) {
        Positive {
            if (number <= 0) {
                throw new IllegalArgumentException("not positive");
            }
        }
    }

    record Renamed(@JsonProperty("n") int number) {}

    record Tree(List<Tree> children) {}

    static class Ignoring {
        @JsonIgnore
        int number;
    }

    static final class Heir extends Ignoring {}

    interface Valued {
        @JsonValue
        default int value() {
            return 1;
        }
    }

    record Wrapper(int number) implements Valued {}

    record Made(int number) {
        @JsonCreator
        static Made of(String text) {
            return new Made(text.length());
        }
    }

    static final class Doubled {
        int number;
        transient int twice;

        Doubled() {}

        @ConstructorProperties("number")
        Doubled(int number) {
            this.number = number;
            this.twice = 2 * number;
        }
    }

    static final class Blank {}

    record Nothing() {}

    static final class Shelf extends PRObject {
        Blank blank = new Blank();
        List<Nothing> items;
    }

    private static final long[] EDGES = {
        0, 23, 24, 255, 256, 65_535, 65_536, Integer.MAX_VALUE, 1L << 32, Long.MAX_VALUE
    };
    private static final FastCodec ORDERS = shortcut(Order.class);

    @Test
    void itWritesAndReadsWhatJacksonDoes() throws Exception {
        for (int seed = 0; seed < 500; seed++) {
            Order order = order(new Random(seed));
            byte[] expected = Cbor.MAPPER.writeValueAsBytes(order);
            Encoder out = new Encoder();
            ORDERS.write(order, out);

            assertThat(out.done().toArray()).as("seed %d", seed).isEqualTo(expected);
            assertThat(ORDERS.read(new CborPrimitives(ByteSlice.of(expected))))
                    .as("seed %d", seed)
                    .usingRecursiveComparison()
                    .isEqualTo(Cbor.MAPPER.readValue(expected, Order.class));
        }
    }

    @Test
    void ofDamagedBytesItTakesOnlyWhatJacksonReadsAlike() throws Exception {
        int taken = 0;
        for (int seed = 0; seed < 10_000; seed++) {
            Random random = new Random(seed);
            byte[] bytes = Cbor.MAPPER.writeValueAsBytes(order(random));
            bytes[random.nextInt(Math.min(bytes.length, 120))] = (byte) random.nextInt();
            Object read;
            try {
                CborPrimitives in = new CborPrimitives(ByteSlice.of(bytes));
                read = ORDERS.read(in);
                in.expectNoMore();
            } catch (FastPathMiss | ArithmeticException leftToJackson) {
                continue;
            }
            taken++;
            assertThat(Cbor.MAPPER.writeValueAsBytes(read))
                    .as("seed %d", seed)
                    .isEqualTo(Cbor.MAPPER.writeValueAsBytes(Cbor.MAPPER.readValue(bytes, Order.class)));
        }
        assertThat(taken).isBetween(100, 9000);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 23, 24, 255, 256, 65_535, 65_536, 1 << 20})
    void aValueWithItsOwnCodecComesBackOnlyFromAllItsBytes(int length) throws IOException {
        TypeCodec codec = TypeCodec.event(Run.class);
        byte[] expected = Cbor.MAPPER.writeValueAsBytes(new Run(length));

        assertThat(codec.encode(new Run(length)).toArray()).isEqualTo(expected);
        assertThat(codec.decode(ByteSlice.of(expected))).isEqualTo(new Run(length));
        assertThat(codec.decode(codec.encode(null))).isNull();
        for (int wrong : new int[] {expected.length - 1, expected.length + 1}) {
            assertThatThrownBy(() -> codec.decode(ByteSlice.of(Arrays.copyOf(expected, wrong))))
                    .isInstanceOf(CodecException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Renamed.class, Tree.class, Heir.class, Wrapper.class, Made.class})
    void aClassThatSteersJacksonOrHoldsItselfHasNone(Class<?> type) {
        assertThat(shortcut(type)).isNull();
    }

    @Test
    void aConstructorThatNamesItsPropertiesIsCalled() {
        TypeCodec codec = TypeCodec.event(Doubled.class);

        assertThat(((Doubled) codec.decode(codec.encode(new Doubled(3)))).twice).isEqualTo(6);
    }

    @Test
    void valuesWithoutFieldsHaveJacksonsBytes() throws IOException {
        for (Object value : List.of(new Blank(), new Nothing())) {
            assertThat(TypeCodec.event(value.getClass()).encode(value).toArray())
                    .isEqualTo(Cbor.MAPPER.writeValueAsBytes(value));
        }
    }

    /** Its list is then of another class, which only the restored one codes by a shortcut. */
    @Test
    @SuppressWarnings("JdkObsolete")
    void aRestoredObjectHasTheBytesOfItsOriginal() {
        TypeCodec codec = TypeCodec.stored(Shelf.class);
        Shelf shelf = new Shelf();
        shelf.items = new LinkedList<>(List.of(new Nothing()));
        ByteSlice original = codec.encode(shelf);

        assertThat(codec.encode(codec.decode(original)).toArray()).isEqualTo(original.toArray());
    }

    @Test
    void aConstructorsRefusalIsExplained() {
        ByteSlice zero = ByteSlice.of(new byte[] {(byte) 0xbf, 0x66, 'n', 'u', 'm', 'b', 'e', 'r', 0, (byte) 0xff});

        assertThatThrownBy(() -> TypeCodec.event(Positive.class).decode(zero))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("not positive");
    }

    private static FastCodec shortcut(Class<?> type) {
        return FastCodecFactory.of(Cbor.MAPPER.constructType(type), TypeValidator.Use.COMMAND);
    }

    private static Order order(Random random) {
        List<Row> rows = new ArrayList<>();
        for (int left = random.nextInt(3); left > 0; left--) {
            Row row = new Row();
            row.zeta = number(random);
            row.name = orNull(random, text(random));
            row.count = orNull(random, (int) number(random));
            row.raw = orNull(random, new byte[random.nextInt(30)]);
            rows.add(orNull(random, row));
        }
        return new Order(
                orNull(random, text(random)),
                (int) number(random),
                orNull(random, number(random)),
                random.nextBoolean(),
                orNull(random, random.nextBoolean()),
                orNull(random, rows),
                orNull(random, new Run(random.nextInt(30))));
    }

    private static long number(Random random) {
        long near = EDGES[random.nextInt(EDGES.length)] - random.nextInt(2);
        return random.nextBoolean() ? near : ~near;
    }

    private static String text(Random random) {
        String piece = List.of("a", "é", "€", "\uD83D\uDE00", "\0").get(random.nextInt(5));
        return piece.repeat(random.nextInt(20) == 0 ? random.nextInt(5000) : random.nextInt(30));
    }

    private static <T> T orNull(Random random, T value) {
        return random.nextInt(6) == 0 ? null : value;
    }
}
