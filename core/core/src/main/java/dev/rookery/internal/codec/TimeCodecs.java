package dev.rookery.internal.codec;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The codecs of {@code java.time}. Each text form is ISO 8601, as that package's specification fixes it. */
@SuppressWarnings({"JavaInstantGetSecondsGetNano", "JavaDurationGetSecondsGetNano", "JavaLocalTimeGetNano"})
final class TimeCodecs {
    private static final int NANO_DIGITS = 9;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** Fewer seconds than this fit in a {@code long} as nanoseconds. */
    private static final long MAX_COMPACT_SECONDS = Long.MAX_VALUE / NANOS_PER_SECOND;

    private static final int MAX_NANOS_BITS = 96;
    private static final byte[] NANOS_PREFIX = CborWriter.bytesOf(out -> NumberCodecs.startDecimal(NANO_DIGITS, out));

    /** The most integers in a date and time. */
    private static final int MAX_PARTS = 7;

    /** {@code YearMonth.toString} has a sign beyond four digits only in some versions of Java. */
    private static final DateTimeFormatter YEAR_MONTH = DateTimeFormatter.ofPattern("uuuu-MM", Locale.ROOT);

    private interface SecondsFactory<T> {
        T of(long seconds, long nanos);
    }

    private TimeCodecs() {}

    static List<ScalarCodec<?>> all() {
        return List.of(
                ScalarCodec.of(
                        Instant.class,
                        (value, out) -> writeSeconds(value.getEpochSecond(), value.getNano(), out),
                        in -> readSeconds(in, Instant::ofEpochSecond),
                        Instant::parse),
                ScalarCodec.of(
                        Duration.class,
                        (value, out) -> writeSeconds(value.getSeconds(), value.getNano(), out),
                        in -> readSeconds(in, Duration::ofSeconds),
                        Duration::parse),
                ofParts(LocalDate.class, TimeCodecs::writeDate, TimeCodecs::dateOf, LocalDate::parse),
                ofParts(LocalTime.class, TimeCodecs::writeTime, parts -> timeOf(parts, 0), LocalTime::parse),
                ofParts(
                        LocalDateTime.class,
                        (value, out) -> {
                            writeDate(value.toLocalDate(), out);
                            writeTime(value.toLocalTime(), out);
                        },
                        parts -> LocalDateTime.of(dateOf(parts), timeOf(parts, 3)),
                        LocalDateTime::parse),
                ofParts(
                        YearMonth.class,
                        (value, out) -> {
                            out.integer(value.getYear());
                            out.integer(value.getMonthValue());
                        },
                        parts -> YearMonth.of(parts[0], parts[1]),
                        text -> YearMonth.parse(text, YEAR_MONTH)),
                ScalarCodec.of(
                        OffsetTime.class, TimeCodecs::writeOffsetTime, TimeCodecs::readOffsetTime, OffsetTime::parse),
                ScalarCodec.of(
                        Year.class,
                        (value, out) -> out.integer(value.getValue()),
                        in -> Year.of(in.int32()),
                        text -> Year.of(Integer.parseInt(text))),
                ScalarCodec.ofText(
                        OffsetDateTime.class, DateTimeFormatter.ISO_OFFSET_DATE_TIME::format, OffsetDateTime::parse),
                ScalarCodec.ofText(
                        ZonedDateTime.class, DateTimeFormatter.ISO_ZONED_DATE_TIME::format, TimeCodecs::parseZoned),
                ScalarCodec.ofText(MonthDay.class, MonthDay::toString, MonthDay::parse),
                ScalarCodec.ofText(Period.class, Period::toString, Period::parse),
                ScalarCodec.ofText(ZoneOffset.class, ZoneOffset::getId, ZoneOffset::of),
                ScalarCodec.ofText(ZoneId.class, ZoneId::getId, ZoneId::of));
    }

    static String textOf(YearMonth value) {
        return YEAR_MONTH.format(value);
    }

    private static void writeSeconds(long seconds, int nanos, CborWriter out) {
        if (seconds == 0 && nanos == 0) {
            NumberCodecs.startDecimal(1, out);
            out.integer(0);
        } else if (seconds > -MAX_COMPACT_SECONDS && seconds < MAX_COMPACT_SECONDS) {
            out.raw(NANOS_PREFIX);
            NumberCodecs.writeMantissa(seconds * NANOS_PER_SECOND + nanos, out);
        } else {
            NumberCodecs.writeBigDecimal(BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(nanos, NANO_DIGITS)), out);
        }
    }

    private static <T> T readSeconds(CborReader in, SecondsFactory<T> factory) {
        int start = in.position();
        if (in.skip(NANOS_PREFIX) && in.isIntegerNext()) {
            return factory.of(0, in.integer());
        }
        in.rewind(start);
        BigDecimal seconds = NumberCodecs.readBigDecimal(in);
        if (seconds.signum() == 0) {
            return factory.of(0, 0);
        }
        // Checked first, since the cost of rescaling grows with the exponent.
        if (seconds.scale() < 0
                || seconds.scale() > NANO_DIGITS
                || seconds.unscaledValue().bitLength() > MAX_NANOS_BITS) {
            throw ValueException.holds("a time that is out of its type's range");
        }
        BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
        return factory.of(
                whole.longValueExact(),
                seconds.subtract(whole).movePointRight(NANO_DIGITS).longValueExact());
    }

    /** A type whose form is an array of integers. Those that the array lacks are zero. */
    private static <T> ScalarCodec<T> ofParts(
            Class<T> type, BiConsumer<T, CborWriter> writer, Function<int[], T> factory, Function<String, T> parser) {
        return ScalarCodec.of(
                type,
                (value, out) -> {
                    out.octet(Cbor.ARRAY + Cbor.INDEFINITE);
                    writer.accept(value, out);
                    out.octet(Cbor.BREAK);
                },
                in -> {
                    int[] parts = new int[MAX_PARTS];
                    int count = in.count(Cbor.ARRAY);
                    expectEnd(in, count, readParts(in, count, parts));
                    return factory.apply(parts);
                },
                parser);
    }

    /** Reads the integers at the start of an array, and returns their number. */
    private static int readParts(CborReader in, int count, int[] parts) {
        int done = 0;
        while (done < parts.length && done != count && in.isIntegerNext()) {
            parts[done++] = in.int32();
        }
        return done;
    }

    private static void expectEnd(CborReader in, int count, int done) {
        if (count == CborReader.UNTIL_BREAK ? !in.skip(Cbor.BREAK) : done != count) {
            throw in.unexpected("the end of a date or time");
        }
    }

    private static void writeDate(LocalDate date, CborWriter out) {
        out.integer(date.getYear());
        out.integer(date.getMonthValue());
        out.integer(date.getDayOfMonth());
    }

    private static LocalDate dateOf(int[] parts) {
        return LocalDate.of(parts[0], parts[1], parts[2]);
    }

    private static void writeTime(LocalTime time, CborWriter out) {
        out.integer(time.getHour());
        out.integer(time.getMinute());
        if (time.getSecond() != 0 || time.getNano() != 0) {
            out.integer(time.getSecond());
        }
        if (time.getNano() != 0) {
            out.integer(time.getNano());
        }
    }

    private static LocalTime timeOf(int[] parts, int first) {
        return LocalTime.of(parts[first], parts[first + 1], parts[first + 2], parts[first + 3]);
    }

    private static void writeOffsetTime(OffsetTime time, CborWriter out) {
        out.octet(Cbor.ARRAY + Cbor.INDEFINITE);
        writeTime(time.toLocalTime(), out);
        out.text(time.getOffset().getId());
        out.octet(Cbor.BREAK);
    }

    private static OffsetTime readOffsetTime(CborReader in) {
        int[] parts = new int[4];
        int count = in.count(Cbor.ARRAY);
        int done = readParts(in, count, parts);
        ZoneOffset offset = ZoneOffset.of(in.text());
        expectEnd(in, count, done + 1);
        return OffsetTime.of(timeOf(parts, 0), offset);
    }

    /** The offset fixes the instant, also in an overlap, or if the zone's rules have changed. */
    private static ZonedDateTime parseZoned(String text) {
        int bracket = text.indexOf('[');
        if (bracket < 0 || !text.endsWith("]")) {
            return OffsetDateTime.parse(text).toZonedDateTime();
        }
        OffsetDateTime time = OffsetDateTime.parse(text.substring(0, bracket));
        ZoneId zone = ZoneId.of(text.substring(bracket + 1, text.length() - 1));
        return ZonedDateTime.ofInstant(time.toLocalDateTime(), time.getOffset(), zone);
    }
}
