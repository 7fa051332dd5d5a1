package dev.rookery.internal.table;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.YearMonth;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of value that a row's name is made of. Their codes and their encodings are a stored format. */
enum ScalarType {
    INTEGER('i', Long.class, Integer.class, Short.class, Byte.class),
    FLOATING('f', Double.class, Float.class),
    BIG_INTEGER('n', BigInteger.class),
    DECIMAL('d', BigDecimal.class),
    TEXT('s', String.class),
    BOOLEAN('b', Boolean.class),
    ENUM('e', Enum.class),
    IDENTIFIER('u', UUID.class),
    INSTANT('t', Instant.class),
    DURATION('p', Duration.class),
    DATE('y', LocalDate.class),
    TIME('h', LocalTime.class),
    DATE_TIME('l', LocalDateTime.class),
    MONTH('m', YearMonth.class);

    /** An enum's constant as it is stored. The name shows whether the ordinal still means the same. */
    record Constant(long ordinal, String name) {
        @Override
        public String toString() {
            return name;
        }
    }

    final char code;

    @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
    private final List<Class<?>> classes;

    ScalarType(char code, Class<?>... classes) {
        this.code = code;
        this.classes = List.of(classes);
    }

    /** The kind of a class that is not primitive, or null if it has none. */
    static @Nullable ScalarType of(Class<?> type) {
        return type.isEnum()
                ? ENUM
                : Stream.of(values())
                        .filter(kind -> kind != ENUM && kind.classes.contains(type))
                        .findFirst()
                        .orElse(null);
    }

    static ScalarType withCode(char code) {
        return Stream.of(values()).filter(kind -> kind.code == code).findFirst().orElseThrow();
    }

    @SuppressWarnings("EnumOrdinal") // The ordinal is an enum's natural order.
    void write(Object value, NameWriter out) {
        switch (this) {
            case INTEGER -> out.integer(((Number) value).longValue());
            case FLOATING -> out.integer(sortable(Double.doubleToLongBits(((Number) value).doubleValue())));
            case BIG_INTEGER -> out.decimal(new BigDecimal((BigInteger) value));
            case DECIMAL -> out.decimal((BigDecimal) value);
            case TEXT -> out.text((String) value);
            case BOOLEAN -> out.digit((Boolean) value ? 1 : 0);
            case ENUM -> {
                out.integer(((Enum<?>) value).ordinal());
                out.text(((Enum<?>) value).name());
            }
            case IDENTIFIER -> {
                out.integer(((UUID) value).getMostSignificantBits() ^ Long.MIN_VALUE);
                out.integer(((UUID) value).getLeastSignificantBits() ^ Long.MIN_VALUE);
            }
            case INSTANT -> {
                Instant instant = (Instant) value;
                out.integer(instant.getEpochSecond());
                out.integer(instant.getNano());
            }
            case DURATION -> {
                Duration duration = (Duration) value;
                out.integer(duration.getSeconds());
                out.integer(duration.getNano());
            }
            case DATE -> out.integer(((LocalDate) value).toEpochDay());
            case TIME -> out.integer(((LocalTime) value).toNanoOfDay());
            case DATE_TIME -> {
                DATE.write(((LocalDateTime) value).toLocalDate(), out);
                TIME.write(((LocalDateTime) value).toLocalTime(), out);
            }
            case MONTH -> {
                out.integer(((YearMonth) value).getYear());
                out.digit(((YearMonth) value).getMonthValue());
            }
        }
    }

    /** Reads a value as the widest class of this kind, and an enum's as a {@link Constant}. */
    Object read(NameReader in) {
        return switch (this) {
            case INTEGER -> in.integer();
            case FLOATING -> Double.longBitsToDouble(sortable(in.integer()));
            case BIG_INTEGER, DECIMAL -> in.decimal();
            case TEXT -> in.text();
            case BOOLEAN -> in.digit() != 0;
            case ENUM -> new Constant(in.integer(), in.text());
            case IDENTIFIER -> new UUID(in.integer() ^ Long.MIN_VALUE, in.integer() ^ Long.MIN_VALUE);
            case INSTANT -> Instant.ofEpochSecond(in.integer(), in.integer());
            case DURATION -> Duration.ofSeconds(in.integer(), in.integer());
            case DATE -> LocalDate.ofEpochDay(in.integer());
            case TIME -> LocalTime.ofNanoOfDay(in.integer());
            case DATE_TIME -> LocalDateTime.of((LocalDate) DATE.read(in), (LocalTime) TIME.read(in));
            case MONTH -> YearMonth.of(Math.toIntExact(in.integer()), in.digit());
        };
    }

    /** Maps a double's bits to a long that sorts as {@link Double#compare} does, and back. */
    private static long sortable(long bits) {
        return bits ^ ((bits >> (Long.SIZE - 1)) & Long.MAX_VALUE);
    }
}
