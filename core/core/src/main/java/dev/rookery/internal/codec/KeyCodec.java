package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import java.math.BigDecimal;
import java.math.BigInteger;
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
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The codec of a map's keys, for the types that the first release allowed as keys. It wrote most of them as text. Keys
 * of other types have the same form as values.
 */
final class KeyCodec extends ValueCodec {
    /**
     * Alone, it is the null key. Before hex digits, it is a string that CBOR's text cannot hold, or that starts with
     * it.
     */
    static final String ESCAPE = "\uFFFF";

    private static final byte[] NULL_KEY = CborWriter.bytesOf(out -> out.text(ESCAPE));

    private static final Set<Class<?>> AS_TEXT = Set.of(
            Boolean.class,
            Byte.class,
            Short.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            Instant.class,
            Duration.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class,
            OffsetTime.class,
            OffsetDateTime.class,
            Year.class);

    /** A float's or a double's text depends on the version of Java, so it is only read. */
    private static final Set<Class<?>> AS_VALUE = Set.of(
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            ZonedDateTime.class,
            MonthDay.class,
            Period.class,
            ZoneOffset.class);

    private final Class<?> type;
    private final ValueCodec values;
    private final boolean isText;
    private final boolean isWrittenAsText;

    private KeyCodec(Class<?> type, ValueCodec values) {
        this.type = type;
        this.values = values;
        this.isText = type == String.class || type == Character.class;
        this.isWrittenAsText = AS_TEXT.contains(type);
    }

    static ValueCodec of(Class<?> type, ValueCodec values) {
        return applies(type) ? new KeyCodec(type, values) : values;
    }

    static boolean applies(Class<?> type) {
        return type == String.class
                || type == Character.class
                || type == YearMonth.class
                || type.isEnum()
                || AS_TEXT.contains(type)
                || AS_VALUE.contains(type);
    }

    /** The key that this text stands for. */
    static @Nullable String unescape(String text) {
        if (!text.startsWith(ESCAPE)) {
            return text;
        }
        if (text.length() % 2 == 0 || !text.chars().skip(1).allMatch(HexFormat::isHexDigit)) {
            throw ValueException.holds("a malformed key");
        }
        return text.equals(ESCAPE)
                ? null
                : CborReader.textOfUnits(ByteSlice.of(HexFormat.of().parseHex(text, 1, text.length())));
    }

    @Override
    void write(@Nullable Object key, CborWriter out) {
        if (key == null) {
            out.raw(NULL_KEY);
        } else {
            writeValue(key, out);
        }
    }

    @Override
    void writeValue(Object key, CborWriter out) {
        if (isText) {
            out.text(escape(type.cast(key).toString()));
        } else if (isWrittenAsText) {
            out.text(type.cast(key).toString());
        } else if (type == YearMonth.class) {
            out.text(TimeCodecs.textOf((YearMonth) key));
        } else {
            values.writeValue(key, out);
        }
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        if (!isText) {
            return in.skip(NULL_KEY) ? null : values.readValue(in);
        }
        String key = unescape(ScalarCodec.text(in));
        if (key == null || type == String.class) {
            return key;
        }
        return Scalars.onlyChar(key);
    }

    @Override
    boolean isImmutable() {
        return true;
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return values.describe(graph);
    }

    private static String escape(String key) {
        return CborWriter.isWellFormed(key) && !key.startsWith(ESCAPE)
                ? key
                : ESCAPE
                        + HexFormat.of()
                                .formatHex(new Encoder().text(key).done().toArray());
    }
}
