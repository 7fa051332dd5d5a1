package dev.rookery.internal.codec;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** A value of every supported type of the JDK, as a command holds it. {@link GoldenBytesTest} has their bytes. */
@SuppressWarnings({"JdkObsolete", "NonApiType", "JavaUtilDate", "FloatingPointLiteralPrecision"})
final class ValueSamples {
    enum Color {
        RED,
        GREEN {}
    }

    record Pair(String b, int a) {}

    private static final LocalDateTime TWICE = LocalDateTime.of(2026, 10, 25, 2, 30);
    private static final ZoneId ZURICH = ZoneId.of("Europe/Zurich");

    final List<Boolean> booleans = Arrays.asList(true, false, null);
    final List<Byte> bytes = List.of((byte) -128, (byte) 127);
    final List<Short> shorts = List.of((short) -300, (short) 24);
    final List<Integer> ints = List.of(0, 23, 24, 255, 256, 65_535, 65_536, -1, -25, Integer.MIN_VALUE);
    final List<Long> longs = List.of(1L, (1L << 32) - 1, 1L << 32, -(1L << 32), Long.MIN_VALUE, Long.MAX_VALUE);
    final List<Float> floats = List.of(1f, -0f, Float.NaN);
    final List<Double> doubles = List.of(1.0, 0.1, Double.NaN, Double.NEGATIVE_INFINITY);
    final List<Character> chars = List.of('a', '\u20ac', '\ud800');
    final List<String> strings = List.of("", "a", "\u00e9\u20ac\uD83D\uDE00", "a\uD83D", "\uFFFD", "x".repeat(40));
    final List<BigInteger> bigIntegers = List.of(
            BigInteger.ZERO,
            BigInteger.valueOf(128),
            BigInteger.valueOf(-1),
            BigInteger.valueOf(-128),
            BigInteger.TEN.pow(20).negate());
    final List<BigDecimal> bigDecimals = List.of(
            new BigDecimal("10.50"),
            new BigDecimal("-1E+3"),
            BigDecimal.valueOf(1L << 31, 300),
            BigDecimal.valueOf(Integer.MIN_VALUE),
            BigDecimal.valueOf(Long.MIN_VALUE, 1),
            new BigDecimal("922337203685477580.8"),
            new BigDecimal("-1234567890123456789012.5"));
    final UUID uuid = new UUID(1, -2);
    final List<Color> enums = List.of(Color.values());
    final List<Void> voids = Collections.singletonList(null);

    final byte[] byteArray = {1, -1};
    final char[] charArray = {'a', 'b'};
    final boolean[] booleanArray = {true};
    final short[] shortArray = {-2};
    final int[] intArray = {1, 1000};
    final long[][] longArrays = {{1L << 31, 1L << 40}, {}, null};
    final float[] floatArray = {1.5f};
    final double[] doubleArray = {1.5};
    final String[] stringArray = {"a", null};

    final List<Optional<String>> optionals = List.of(Optional.of("a"), Optional.empty());
    final List<OptionalInt> optionalInts = List.of(OptionalInt.of(1), OptionalInt.empty());
    final List<OptionalLong> optionalLongs = List.of(OptionalLong.of(1), OptionalLong.empty());
    final List<OptionalDouble> optionalDoubles = List.of(OptionalDouble.of(1), OptionalDouble.empty());
    final List<AtomicReference<String>> atomicReferences = List.of(new AtomicReference<>("a"), new AtomicReference<>());

    final List<Instant> instants = List.of(
            Instant.EPOCH,
            Instant.ofEpochSecond(0, 1),
            Instant.ofEpochSecond(5),
            Instant.ofEpochSecond(-5),
            Instant.ofEpochSecond(-1, 500),
            Instant.parse("1965-03-01T12:00:00.250Z"),
            Instant.parse("2026-03-01T12:00:00.250Z"),
            Instant.MIN,
            Instant.MAX);
    final List<Duration> durations = List.of(
            Duration.ZERO,
            Duration.ofMillis(-1500),
            Duration.ofNanos(-1),
            Duration.ofSeconds(-3),
            Duration.ofDays(2),
            Duration.ofSeconds(Long.MAX_VALUE, 999_999_999));
    final List<LocalDate> localDates = List.of(TWICE.toLocalDate(), LocalDate.MIN);
    final List<LocalTime> localTimes =
            List.of(LocalTime.NOON, LocalTime.of(1, 2, 3), LocalTime.of(1, 2, 0, 4_000_000), LocalTime.MAX);
    final List<LocalDateTime> localDateTimes = List.of(TWICE, TWICE.withSecond(1), TWICE.withNano(1000));
    final List<OffsetTime> offsetTimes = List.of(
            LocalTime.NOON.atOffset(ZoneOffset.UTC),
            LocalTime.of(1, 2, 3).atOffset(ZoneOffset.UTC),
            LocalTime.of(1, 2, 0, 4).atOffset(ZoneOffset.ofHours(-3)));
    final List<OffsetDateTime> offsetDateTimes = List.of(
            TWICE.atOffset(ZoneOffset.UTC), TWICE.withNano(120_000_000).atOffset(ZoneOffset.MIN), OffsetDateTime.MAX);
    final List<ZonedDateTime> zonedDateTimes = List.of(
            TWICE.atZone(ZURICH),
            TWICE.atZone(ZURICH).withLaterOffsetAtOverlap(),
            TWICE.withNano(1000).atZone(ZoneOffset.UTC),
            TWICE.atZone(ZoneId.of("UTC")));
    final List<Year> years = List.of(Year.of(2026), Year.of(-5));
    final YearMonth yearMonth = YearMonth.of(12_345, 6);
    final MonthDay monthDay = MonthDay.of(2, 29);
    final List<Period> periods = List.of(Period.ZERO, Period.of(1, -2, 3));
    final List<ZoneOffset> zoneOffsets = List.of(ZoneOffset.UTC, ZoneOffset.ofTotalSeconds(-3723));
    final Month month = Month.MAY;
    final DayOfWeek dayOfWeek = DayOfWeek.FRIDAY;

    final ArrayList<Integer> arrayList = new ArrayList<>(List.of(2, 1));
    final LinkedList<Integer> linkedList = new LinkedList<>(List.of(2, 1));
    final Deque<Integer> deque = new ArrayDeque<>(List.of(2, 1));
    final ArrayDeque<Integer> arrayDeque = new ArrayDeque<>(List.of(2, 1));
    final Collection<Integer> collection = List.of(2, 1);
    final Set<Integer> setInInsertionOrder = new LinkedHashSet<>(List.of(2, 1));
    final Set<Integer> setInHashOrder = new HashSet<>(List.of(16, 1));
    final LinkedHashSet<Pair> linkedHashSet = new LinkedHashSet<>(List.of(new Pair("b", 1), new Pair("a", 2)));
    final SortedSet<String> sortedSet = new TreeSet<>(List.of("b", "a"));
    final EnumSet<Color> enumSet = EnumSet.allOf(Color.class);
    final Map<String, Integer> mapInInsertionOrder = keys("b", "a");
    final SortedMap<String, Integer> sortedMap = new TreeMap<>(keys("b", "a"));
    final EnumMap<Color, Integer> enumMap = new EnumMap<>(keys(Color.GREEN));
    final Map<String, Integer> emptyMap = Map.of();

    final Map<String, Integer> stringKeys = keys("", null, "\uFFFF", "\uD83D");
    final Map<Character, Integer> charKeys = keys('a', '\ud800');
    final Map<Boolean, Integer> booleanKeys = keys(true, false);
    final Map<Byte, Integer> byteKeys = keys((byte) -3);
    final Map<Short, Integer> shortKeys = keys((short) -3);
    final Map<Integer, Integer> intKeys = keys(-3, 1000, null);
    final Map<Long, Integer> longKeys = keys(Long.MIN_VALUE, 1L << 31, Long.MAX_VALUE);
    final Map<Float, Integer> floatKeys = keys(0.1f, Float.NaN);
    final Map<Double, Integer> doubleKeys = keys(2e23, -0.0, null);
    final Map<BigInteger, Integer> bigIntegerKeys = keys(BigInteger.valueOf(-5));
    final Map<BigDecimal, Integer> bigDecimalKeys = keys(new BigDecimal("10.50"), new BigDecimal("1E+3"));
    final Map<UUID, Integer> uuidKeys = keys(uuid);
    final Map<Color, Integer> enumKeys = keys(Color.GREEN, Color.RED);
    final Map<Month, Integer> monthKeys = keys(month);
    final Map<Instant, Integer> instantKeys = keys(Instant.EPOCH, Instant.ofEpochSecond(-1, 500), Instant.MAX);
    final Map<Duration, Integer> durationKeys = keys(durations.toArray(Duration[]::new));
    final Map<LocalDate, Integer> localDateKeys = keys(TWICE.toLocalDate(), LocalDate.MAX);
    final Map<LocalTime, Integer> localTimeKeys = keys(LocalTime.NOON, LocalTime.of(1, 2, 0, 4_000_000));
    final Map<LocalDateTime, Integer> localDateTimeKeys = keys(TWICE);
    final Map<OffsetTime, Integer> offsetTimeKeys = keys(offsetTimes.get(0));
    final Map<OffsetDateTime, Integer> offsetDateTimeKeys = keys(offsetDateTimes.get(0), offsetDateTimes.get(1));
    final Map<ZonedDateTime, Integer> zonedDateTimeKeys = keys(zonedDateTimes.get(1), zonedDateTimes.get(2));
    final Map<Year, Integer> yearKeys = keys(Year.of(-5), Year.of(12_345));
    final Map<YearMonth, Integer> yearMonthKeys = keys(yearMonth, YearMonth.of(7, 8));
    final Map<MonthDay, Integer> monthDayKeys = keys(monthDay);
    final Map<Period, Integer> periodKeys = keys(periods.get(1));
    final Map<ZoneOffset, Integer> zoneOffsetKeys = keys(ZoneOffset.UTC);

    final Currency currency = Currency.getInstance("EUR");
    final List<Locale> locales = List.of(Locale.GERMANY, Locale.ROOT);
    final URI uri = URI.create("https://example.org/a%20b?c");
    final List<ZoneId> zoneIds = List.of(ZURICH, ZoneOffset.UTC);
    final Date date = new Date(-5);
    final BitSet bitSet = BitSet.valueOf(new long[] {0x108});
    final AtomicBoolean atomicBoolean = new AtomicBoolean(true);
    final AtomicInteger atomicInteger = new AtomicInteger(1);
    final AtomicLong atomicLong = new AtomicLong(2);
    final Queue<Integer> queue = new ArrayDeque<>(List.of(2, 1));
    final PriorityQueue<Integer> priorityQueue = new PriorityQueue<>(List.of(1, 2, 3));
    final HashSet<Color> hashSet = new HashSet<>(enums);
    final HashMap<Integer, Integer> hashMap = new HashMap<>(keys(16, -1, null));
    final ConcurrentHashMap<String, Integer> concurrentHashMap = new ConcurrentHashMap<>(keys("p", "a"));
    final Map<Pair, Integer> recordKeys = Map.of(new Pair("b", 1), 1, new Pair("a", 2), 2);
    final Map<Currency, Integer> currencyKeys = keys(currency, null);
    final SortedSet<Integer> reversedSet = new TreeSet<>(List.of(1, 2)).descendingSet();

    @SafeVarargs
    private static <K> LinkedHashMap<K, Integer> keys(K... keys) {
        LinkedHashMap<K, Integer> map = new LinkedHashMap<>();
        for (K key : keys) {
            map.put(key, map.size());
        }
        return map;
    }
}
