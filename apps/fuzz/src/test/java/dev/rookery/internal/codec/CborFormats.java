package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.Settling;
import dev.rookery.WireName;
import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/** Lends this package's parsers to the fuzz targets, with types that use all that users' types can. */
public final class CborFormats {
    @Encoded(PointCodec.class)
    record Point(int x) implements Bud {}

    static final class PointCodec implements Codec<Point> {
        @Override
        public void write(Point point, DataOutput out) throws IOException {
            out.writeInt(point.x());
        }

        @Override
        public Point read(DataInput in) throws IOException {
            return new Point(in.readInt());
        }
    }

    static final class Row {
        String a = "unset";
        Integer b;
        byte[] c = {1};
        long d = 1L << 40;
    }

    /** Names are short, so that mutations fall on values. */
    record Plain(String s, int i, Long l, boolean f, Boolean g, List<Row> r, List<List<String>> t, Point p, Void v) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Leaf.class, name = "L"),
        @JsonSubTypes.Type(value = Fork.class, name = "F")
    })
    sealed interface Branch {}

    record Leaf(Optional<String> o, Bud u) implements Branch {}

    sealed interface Bud {}

    @WireName("T")
    record Twig(Bud u) implements Bud {}

    record Fork(List<Branch> b) implements Branch {}

    record Scalars(
            BigInteger i,
            BigDecimal d,
            double x,
            float y,
            short s,
            byte b,
            char c,
            UUID u,
            Settling e,
            OptionalInt o) {}

    record Times(Instant i, Duration d, LocalDate l, ZonedDateTime z, Period p, YearMonth y) {}

    @SuppressWarnings("ArrayRecordComponent") // Only encodings are compared.
    record Holders(
            Map<String, Long> m,
            SortedMap<BigDecimal, char[]> n,
            Set<UUID> s,
            EnumMap<Settling, double[]> e,
            Deque<long[]> q) {}

    record Others(Currency c, Locale l, URI u, ZoneId z, BitSet b) {}

    record Rich(Branch b, Scalars s, Times t, Holders h) {}

    static final class Stored extends PRObject {
        List<List<String>> l = List.of(Collections.singletonList("a"), Collections.emptyList(), Arrays.asList("b"));
        SortedSet<Long> s = Collections.unmodifiableSortedSet(new TreeSet<>(Set.of(1L)));
        SortedMap<Instant, Row> m = new TreeMap<>(Map.of(Instant.EPOCH, new Row()));
        LinkedHashMap<Character, BigInteger> k = new LinkedHashMap<>(Map.of('\ud800', BigInteger.TEN));
        Map<Twig, Set<Long>> u = Map.of(new Twig(new Point(1)), new LinkedHashSet<>(Set.of(1L)));
        Collection<String> c = new TreeSet<>(Set.of("a", "b")).descendingSet();
        Queue<Integer> q = new PriorityQueue<>(Set.of(1, 2));
        Others o = new Others(
                Currency.getInstance("EUR"), Locale.GERMANY, URI.create("a:b"), ZoneId.of("UTC"), new BitSet());
    }

    private CborFormats() {}

    /** What has been decoded must be encoded, and then be decoded as the same. */
    public static FuzzedParser<?> of(TypeCodec codec, Stream<ByteSlice> seeds) {
        return new FuzzedParser<>(
                codec.name(),
                List.of(CodecException.class),
                input -> codec.encode(codec.decode(input)),
                written -> FuzzedParser.same(codec.encode(codec.decode(written)), written),
                seeds.distinct().toList());
    }

    public static FuzzedParser<?> plain() {
        TypeCodec codec = new TypeCodec(CodecBuilder.resolve(Plain.class), Use.COMMAND, "");
        return of(
                codec,
                Stream.of(
                                new Plain(
                                        "é€\uD83D\uDE00",
                                        -25,
                                        70_000L,
                                        true,
                                        null,
                                        List.of(new Row()),
                                        List.of(List.of("")),
                                        new Point(1),
                                        null),
                                new Plain(null, 0, null, false, true, null, List.of(), null, null))
                        .map(codec::encode));
    }

    public static FuzzedParser<?> rich() {
        TypeCodec codec = new TypeCodec(CodecBuilder.resolve(Rich.class), Use.COMMAND, "");
        UUID id = new UUID(1, 2);
        Branch tree = new Fork(List.of(new Leaf(Optional.of("\ud800"), new Twig(new Point(2))), new Fork(List.of())));
        Scalars scalars = new Scalars(
                BigInteger.TEN.pow(30),
                new BigDecimal("-1.5e7"),
                Double.NaN,
                1,
                (short) 2,
                (byte) 3,
                'c',
                id,
                Settling.DELAYED_REPLY,
                OptionalInt.of(4));
        Times times = new Times(
                Instant.ofEpochSecond(1, 2),
                Duration.ofNanos(-3),
                LocalDate.EPOCH,
                ZonedDateTime.parse("2030-01-02T03:04:05+01:00[Europe/Paris]"),
                Period.ofDays(6),
                YearMonth.of(7, 8));
        Holders holders = new Holders(
                Map.of("\uFFFF", 1L),
                new TreeMap<>(Map.of(BigDecimal.TEN, new char[] {'a'})),
                Set.of(id),
                new EnumMap<>(Map.of(Settling.DELAYED_REPLY, new double[] {0.5})),
                new ArrayDeque<>(List.of(new long[] {1}, new long[0])));
        return of(
                codec,
                Stream.of(
                                new Rich(tree, null, null, null),
                                new Rich(null, scalars, null, null),
                                new Rich(null, null, times, null),
                                new Rich(null, null, null, holders))
                        .map(codec::encode));
    }

    public static FuzzedParser<?> stored() {
        TypeCodec codec = TypeCodec.stored(Stored.class);
        return of(codec, Stream.of(codec.encode(new Stored())));
    }
}
