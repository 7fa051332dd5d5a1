package dev.rookery.internal.table;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.reverseOrder;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.Descending;
import dev.rookery.Prefix;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NameFormatTest {
    record Priority(@Descending BigDecimal price, long sequence) {}

    record Inner(String text, @Descending int number) {}

    record Outer(boolean flag, @Descending Inner inner, String last) {}

    enum Side {
        BUY,
        SELL {}
    }

    @Test
    void theStoredFormNeverChanges() {
        assertThat(new NameFormat<>("bids", Priority.class).header()).isEqualTo("\uFFFF\2bids:Di:ripV");
        assertThat(new NameFormat<>("o", Outer.class).header()).isEqualTo("\uFFFF\2o:bSis:UvYz");
        assertStored(new Priority(new BigDecimal("101.5"), 7), "Di", "7d 3e 7c 74 6f 7f 41 07");
        assertStored(0L, "i", "40");
        assertStored(300, "i", "42 02 2c");
        assertStored((short) -1, "i", "3f");
        assertStored((byte) -2, "i", "3e 7e");
        assertStored(Long.MIN_VALUE, "i", "36 00 00 00 00 00 00 00 00 00");
        assertStored(1.0, "f", "49 3f 78 00 00 00 00 00 00 00");
        assertStored(-0.0f, "f", "3f");
        assertStored(BigInteger.valueOf(1200), "n", "02 41 04 0d 00");
        assertStored(BigDecimal.ZERO, "d", "01");
        assertStored(new BigDecimal("-0.05"), "d", "00 40 4c 7f");
        assertStored("a\0{\u20ac", "s", "61 01 00 7b 00 7b 7b 41 2c 00");
        assertStored(true, "b", "01");
        assertStored(DayOfWeek.FRIDAY, "e", "41 04 46 52 49 44 41 59 00");
        assertStored(new UUID(Long.MIN_VALUE + 1, Long.MAX_VALUE), "u", "41 01 3f");
        assertStored(Instant.ofEpochSecond(1, 2), "t", "41 01 41 02");
        assertStored(Duration.ofSeconds(-1, 2), "p", "3f 41 02");
        assertStored(LocalDate.of(1970, 1, 3), "y", "41 02");
        assertStored(LocalTime.ofNanoOfDay(5), "h", "41 05");
        assertStored(LocalDateTime.of(1970, 1, 3, 0, 0, 0, 5), "l", "41 02 41 05");
        assertStored(YearMonth.of(2026, 3), "m", "42 0f 6a 03");
    }

    @Test
    void numbersKeepTheirOrder() {
        assertOrder(long.class, NameFormatTest::anyLong, naturalOrder());
        assertOrder(Integer.class, random -> (int) anyLong(random), naturalOrder());
        assertOrder(Short.class, random -> (short) anyLong(random), naturalOrder());
        assertOrder(Byte.class, random -> (byte) anyLong(random), naturalOrder());
        assertOrder(Double.class, random -> Double.longBitsToDouble(anyLong(random)), naturalOrder());
        assertOrder(Float.class, random -> Float.intBitsToFloat((int) anyLong(random)), naturalOrder());
        assertOrder(BigDecimal.class, NameFormatTest::anyDecimal, naturalOrder());
        assertOrder(
                BigInteger.class,
                random -> BigInteger.valueOf(anyLong(random)).multiply(BigInteger.TEN.pow(random.nextInt(80))),
                naturalOrder());
    }

    @Test
    void textsEnumsAndUuidsKeepTheirOrder() {
        assertOrder(String.class, NameFormatTest::anyText, naturalOrder());
        assertOrder(Side.class, random -> Side.values()[random.nextInt(2)], naturalOrder());
        assertOrder(DayOfWeek.class, random -> DayOfWeek.of(1 + random.nextInt(7)), naturalOrder());
        assertOrder(UUID.class, random -> new UUID(anyLong(random), anyLong(random)), comparing(UUID::toString));
    }

    @Test
    void timesKeepTheirOrder() {
        Function<Random, LocalDate> date = random -> LocalDate.ofEpochDay(anyLong(random) % 1_000_000);
        Function<Random, LocalTime> time = random -> LocalTime.MIDNIGHT.plusNanos(anyLong(random));
        assertOrder(Instant.class, random -> Instant.EPOCH.plusNanos(anyLong(random)), naturalOrder());
        assertOrder(Duration.class, random -> Duration.ofNanos(anyLong(random)), naturalOrder());
        assertOrder(LocalDate.class, date, naturalOrder());
        assertOrder(LocalTime.class, time, naturalOrder());
        assertOrder(LocalDateTime.class, random -> date.apply(random).atTime(time.apply(random)), naturalOrder());
        assertOrder(YearMonth.class, date.andThen(YearMonth::from), naturalOrder());
    }

    @Test
    void recordsSortByOneComponentAfterTheOtherEachInItsDirection() {
        assertOrder(
                Priority.class,
                random -> new Priority(anyDecimal(random), anyLong(random)),
                comparing(Priority::price, reverseOrder()).thenComparing(Priority::sequence));
        Comparator<Inner> inner = comparing(Inner::text).thenComparing(Inner::number, reverseOrder());
        assertOrder(
                Outer.class,
                NameFormatTest::anyOuter,
                comparing(Outer::flag)
                        .thenComparing(Outer::inner, inner.reversed())
                        .thenComparing(Outer::last));
    }

    @Test
    void aPrefixStartsExactlyTheNamesWithItsComponents() {
        NameFormat<Outer> format = new NameFormat<>("t", Outer.class);
        Seeds.forEach(2000, random -> {
            Outer one = anyOuter(random);
            Outer other = anyOuter(random);
            String name = format.encode(other);
            assertThat(name.startsWith(format.encodePrefix(
                            Prefix.of(other.flag(), one.inner().text()))))
                    .isEqualTo(one.inner().text().equals(other.inner().text()));
            assertThat(name.startsWith(format.encodePrefix(Prefix.of(one.flag(), other.inner()))))
                    .isEqualTo(one.flag() == other.flag());
        });
    }

    @Test
    void aPrefixTakesAnyIntegerButNoOtherTypeAndNoExtraComponent() {
        NameFormat<Priority> format = new NameFormat<>("bids", Priority.class);
        assertThat(format.encodePrefix(Prefix.of(BigDecimal.TEN, 7)))
                .isEqualTo(format.encode(new Priority(new BigDecimal("10.00"), 7)));
        assertRefused(() -> format.encodePrefix(Prefix.of(1.5)), "Priority.price has the type BigDecimal");
        assertRefused(() -> format.encodePrefix(Prefix.of(BigDecimal.TEN, 7, 8)), "more components");
    }

    @Test
    void aDecimalComesBackPlainAndWithoutTrailingZeros() {
        NameFormat<BigDecimal> format = new NameFormat<>("t", BigDecimal.class);
        assertThat(Stream.of("100.00", "1.50", "0.00", "1E+999999999")
                        .map(text -> format.decode(format.encode(new BigDecimal(text)))
                                .toString()))
                .containsExactly("100", "1.5", "0", "1E+999999999");
    }

    @Test
    void wrongTypesAndValuesAreRefusedWithTheCure() {
        record Zoned(ZonedDateTime at) {}
        record Chain(int id, Chain rest) {}
        record Empty() {}
        assertRefused(() -> new NameFormat<>("t", Zoned.class), "Zoned.at has the type ZonedDateTime, which cannot");
        assertRefused(() -> new NameFormat<>("t", Chain.class), "Chain.rest has the type Chain");
        assertRefused(() -> new NameFormat<>("t", Empty.class), "or a record of those");
        assertRefused(() -> new NameFormat<>("a:b", Long.class), "ASCII letters");
        NameFormat<Priority> bids = new NameFormat<>("bids", Priority.class);
        assertRefused(() -> bids.encode(new Priority(null, 1)), "Priority.price is null");
        assertRefused(() -> bids.encode(new Priority(new BigDecimal(BigInteger.ONE.shiftLeft(1 << 23)), 1)), "4096");
        assertRefused(() -> new NameFormat<>("t", String.class).encode("x".repeat(4096)), "over 4096 bytes");
    }

    @Test
    void noOtherFormReadsAStoredName() {
        record Line(int order, int number) {}
        record Swapped(int number, int order) {}
        record Reversed(int order, @Descending int number) {}
        record Longer(int order, int number, int part) {}
        record Textual(int order, String number) {}
        String stored = new NameFormat<>("t", Line.class).encode(new Line(1, 2));
        for (Class<?> type : List.of(Swapped.class, Reversed.class, Longer.class, Textual.class, Long.class)) {
            assertRefused(() -> new NameFormat<>("t", type).decode(stored), "differ from the stored ones");
        }
        enum Inserted {
            BUY,
            HOLD,
            SELL
        }
        assertRefused(() -> reread(Side.class, Side.SELL, Inserted.class), "cannot be SELL at that place");
        assertRefused(() -> reread(Long.class, 1L << 40, Integer.class), "cannot be 1099511627776");
        assertRefused(() -> reread(Double.class, 0.1, Float.class), "cannot be 0.1");
    }

    @Test
    void anIntegerMayWidenAndAnEnumMayGainConstantsAtItsEnd() {
        enum Appended {
            BUY,
            SELL,
            HOLD
        }
        assertThat(reread(Side.class, Side.SELL, Appended.class)).isEqualTo(Appended.SELL);
        assertThat(reread(Integer.class, 7, Long.class)).isEqualTo(7L);
    }

    @Test
    void aMessageShowsARowsComponentsAndAnyOtherNameAsItIs() {
        String name = new NameFormat<>("o", Outer.class).encode(new Outer(true, new Inner("a\n", -3), "z"));
        assertThat(RowNames.describe(name)).isEqualTo("the name (true, \"a\\u000a\", -3, \"z\") of the table \"o\"");
        assertThat(RowNames.describe(new NameFormat<>("t", Side.class).encode(Side.SELL)))
                .isEqualTo("the name SELL of the table \"t\"");
        assertThat(RowNames.describe(Footprint.reads("a")
                        .and(Footprint.writesObject("b", new NameFormat<>("t", Long.class).encode(5L)))))
                .isEqualTo("[reads a, writes b/t[5]]");
        assertThat(RowNames.describe("plain")).isEqualTo("the name \"plain\"");
        for (int length = 0; length < name.length(); length++) {
            assertThat(RowNames.describe(name.substring(0, length))).startsWith("the name \"");
        }
    }

    private static <A, B> B reread(Class<A> before, A name, Class<B> after) {
        return new NameFormat<>("t", after).decode(new NameFormat<>("t", before).encode(name));
    }

    @SuppressWarnings("unchecked")
    private static <N> void assertStored(N name, String codes, String digits) {
        NameFormat<N> format = new NameFormat<>("t", (Class<N>) name.getClass());
        assertThat(format.header()).startsWith("\uFFFF\2t:" + codes + ":").hasSize(codes.length() == 1 ? 6 : 11);
        assertThat(format.encode(name)
                        .chars()
                        .skip(format.header().length())
                        .mapToObj("%02x"::formatted)
                        .collect(joining(" ")))
                .as("%s", name)
                .isEqualTo(digits);
    }

    private static <N> void assertOrder(Class<N> type, Function<Random, N> draw, Comparator<N> order) {
        NameFormat<N> format = new NameFormat<>("t", type);
        Seeds.forEach(5, random -> {
            List<N> names = Stream.generate(() -> draw.apply(random))
                    .limit(300)
                    .sorted(order)
                    .toList();
            for (int index = 1; index < names.size(); index++) {
                N name = names.get(index);
                String lower = format.encode(names.get(index - 1));
                String encoded = format.encode(name);
                assertThat(order.compare(format.decode(encoded), name))
                        .as("%s comes back", name)
                        .isZero();
                assertThat(
                                order.compare(names.get(index - 1), name) == 0
                                        ? lower.equals(encoded)
                                        : (lower + NameFormat.ABOVE).compareTo(encoded) < 0)
                        .as("%s before %s", names.get(index - 1), name)
                        .isTrue();
            }
        });
    }

    private static void assertRefused(Runnable action, String words) {
        assertThatIllegalArgumentException().isThrownBy(action::run).withMessageContaining(words);
    }

    /** Of any size, and often next to a power of two. */
    private static long anyLong(Random random) {
        return random.nextBoolean()
                ? random.nextLong() >> random.nextInt(64)
                : ((random.nextBoolean() ? 1L : -1L) << random.nextInt(64)) + random.nextInt(3) - 1;
    }

    private static BigDecimal anyDecimal(Random random) {
        return BigDecimal.valueOf(
                random.nextBoolean() ? anyLong(random) : random.nextInt(241) - 120, random.nextInt(7) - 3);
    }

    private static String anyText(Random random) {
        String edges = "\0\1\2z{\u007f\u0080\u3fff\u4000\ud800\uffff";
        return Stream.generate(() -> String.valueOf(edges.charAt(random.nextInt(edges.length()))))
                .limit(random.nextInt(4))
                .collect(joining());
    }

    private static Outer anyOuter(Random random) {
        return new Outer(random.nextBoolean(), new Inner(anyText(random), random.nextInt(3) - 1), anyText(random));
    }
}
