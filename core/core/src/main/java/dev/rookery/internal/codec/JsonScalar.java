package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.YearMonth;
import java.util.Base64;
import java.util.Date;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The JSON forms of the JDK's value types. Each value has a text, which is also its form as a map's key. Numbers that a
 * double cannot hold are strings, since JavaScript would round them.
 */
@SuppressWarnings("JavaUtilDate") // Users' fields have this type.
public enum JsonScalar {
    BOOLEAN("true or false"),
    INT32("an integer"),
    INT64("a 64-bit integer, as a string if it is beyond 2^53"),
    BIG_INTEGER("an integer, as a string if it is beyond 2^53"),
    DECIMAL("a decimal number, best as a string"),
    FLOAT("a number"),
    DOUBLE("a number"),
    BINARY("a string in Base64"),
    DATE("a string with an instant in whole milliseconds, as in \"2030-01-31T12:00:00.001Z\""),
    UUID("a string with a UUID of 8-4-4-4-12 hex digits"),
    TEXT("a string"),
    VOID("null");

    /** The integers up to this one have a double of their own. */
    static final long MAX_SAFE_INTEGER = (1L << 53) - 1;

    private static final Map<String, ValueCodec> CODECS = Scalars.byName();
    private static final Pattern WHOLE = Pattern.compile("-?[0-9]+");
    private static final Pattern NUMBER = Pattern.compile("-?[0-9]+(\\.[0-9]+)?([eE][-+]?[0-9]+)?");
    private static final Pattern NOT_FINITE = Pattern.compile("NaN|-?Infinity");

    /** The codec also reads shorter groups, which {@code UUID.fromString} pads, since stored text may have them. */
    private static final Pattern CANONICAL_UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** What a value must be, for a message. */
    final String expected;

    JsonScalar(String expected) {
        this.expected = expected;
    }

    /** Null unless the type is one of the JDK's value types. */
    public static @Nullable JsonScalar of(WireType type) {
        return switch (type.boxed()) {
            case "Boolean" -> BOOLEAN;
            case "Byte", "Short", "Integer", "Year" -> INT32;
            case "Long" -> INT64;
            case "BigInteger" -> BIG_INTEGER;
            case "BigDecimal" -> DECIMAL;
            case "Float" -> FLOAT;
            case "Double" -> DOUBLE;
            case "byte[]", "BitSet" -> BINARY;
            case "Date" -> DATE;
            case "UUID" -> UUID;
            case "Void" -> VOID;
            default -> CODECS.containsKey(type.boxed()) ? TEXT : null;
        };
    }

    static boolean isNotFinite(String text) {
        return NOT_FINITE.matcher(text).matches();
    }

    /** Reads a value of the type, which is not null, and returns its text. */
    String read(WireType type, CborReader in) {
        if (this == BINARY) {
            return Base64.getEncoder().encodeToString(in.bytes().toArray());
        } else if ((this == TEXT || this == UUID) && in.isNext(Cbor.TEXT)) {
            return in.text();
        }
        Object value = requireNonNull(requireNonNull(CODECS.get(type.boxed())).readValue(in));
        if (value instanceof Date date) {
            return date.toInstant().toString();
        } else if (value instanceof YearMonth month) {
            return TimeCodecs.textOf(month);
        }
        return value instanceof char[] chars ? new String(chars) : value.toString();
    }

    /** Writes the value that has this text, or returns false. The type's own codec checks text and narrow integers later. */
    boolean tryWrite(String text, CborWriter out) {
        try {
            switch (this) {
                case BOOLEAN -> out.flag(Scalars.parseFlag(text));
                case INT32 -> out.integer(Integer.parseInt(matching(WHOLE, text)));
                case INT64 -> out.integer(Long.parseLong(matching(WHOLE, text)));
                case BIG_INTEGER -> NumberCodecs.writeBigInteger(new BigInteger(matching(WHOLE, text)), out);
                case DECIMAL -> NumberCodecs.writeBigDecimal(decimal(text), out);
                case FLOAT -> out.float32((float) floating(text, true));
                case DOUBLE -> out.float64(floating(text, false));
                case BINARY -> out.bytes(Base64.getDecoder().decode(text));
                case DATE -> out.integer(exactMillis(Instant.parse(text)));
                case UUID -> out.text(matching(CANONICAL_UUID, text));
                case TEXT -> out.text(text);
                case VOID -> throw new IllegalArgumentException();
            }
            return true;
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException | ValueException e) {
            return false;
        }
    }

    private static long exactMillis(Instant instant) {
        long millis = instant.toEpochMilli();
        if (!Instant.ofEpochMilli(millis).equals(instant)) {
            throw new ArithmeticException();
        }
        return millis;
    }

    /** The exponent is limited, since adding 1 to the few bytes of 1e999999999 would make that many digits. */
    private static BigDecimal decimal(String text) {
        BigDecimal value = new BigDecimal(matching(NUMBER, text));
        if (Math.abs((long) value.scale()) > Cbor.MAX_NUMBER_LENGTH) {
            throw new NumberFormatException();
        }
        return value;
    }

    private static double floating(String text, boolean isFloat) {
        if (isNotFinite(text)) {
            return Double.parseDouble(text);
        }
        double value = isFloat ? Float.parseFloat(matching(NUMBER, text)) : Double.parseDouble(matching(NUMBER, text));
        if (Double.isInfinite(value)) {
            throw new NumberFormatException();
        }
        return value;
    }

    private static String matching(Pattern form, String text) {
        if (text.length() > Cbor.MAX_NUMBER_LENGTH || !form.matcher(text).matches()) {
            throw new NumberFormatException();
        }
        return text;
    }
}
