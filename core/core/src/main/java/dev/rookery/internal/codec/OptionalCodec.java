package dev.rookery.internal.codec;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Encodes an {@link Optional}, one of its primitive kinds or an {@link AtomicReference} as its content, or as null. */
final class OptionalCodec extends ValueCodec {
    /** The types of the primitive kinds' contents. */
    static final Map<Class<?>, Class<?>> NUMBERS = Map.of(
            OptionalInt.class, Integer.class, OptionalLong.class, Long.class, OptionalDouble.class, Double.class);

    private final Class<?> type;
    private final ValueCodec content;

    /** In a stored object a null field stays null. In a message it arrives as an empty value. */
    private final boolean keepsNull;

    OptionalCodec(Class<?> type, ValueCodec content, Use use) {
        this.type = type;
        this.content = content;
        this.keepsNull = use == Use.STATE;
    }

    static boolean applies(Class<?> type) {
        return type == Optional.class || type == AtomicReference.class || NUMBERS.containsKey(type);
    }

    static boolean isEmpty(Object value) {
        return applies(value.getClass()) && contentOf(value) == null;
    }

    @Override
    void write(@Nullable Object value, CborWriter out) {
        if (value == null && keepsNull && out.firstRelease == null) {
            out.octet(Cbor.UNDEFINED);
        } else {
            super.write(value, out);
        }
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        content.write(contentOf(type.cast(value)), out);
    }

    @Override
    @Nullable
    Object read(CborReader in) {
        return keepsNull && in.skip(Cbor.UNDEFINED) ? null : readValue(in);
    }

    @Override
    Object readValue(CborReader in) {
        return holding(content.read(in));
    }

    @Override
    @Nullable
    Object absent() {
        return type == AtomicReference.class ? null : holding(null);
    }

    @Override
    boolean isImmutable() {
        return type != AtomicReference.class && content.isImmutable();
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return WireType.of(WireType.OPTIONAL, content.describe(graph));
    }

    private static @Nullable Object contentOf(Object holder) {
        if (holder instanceof Optional<?> optional) {
            return optional.orElse(null);
        } else if (holder instanceof OptionalInt number) {
            return number.isPresent() ? number.getAsInt() : null;
        } else if (holder instanceof OptionalLong number) {
            return number.isPresent() ? number.getAsLong() : null;
        } else if (holder instanceof OptionalDouble number) {
            return number.isPresent() ? number.getAsDouble() : null;
        }
        return ((AtomicReference<?>) holder).get();
    }

    private Object holding(@Nullable Object value) {
        if (type == Optional.class) {
            return Optional.ofNullable(value);
        } else if (type == OptionalInt.class) {
            return value == null ? OptionalInt.empty() : OptionalInt.of((Integer) value);
        } else if (type == OptionalLong.class) {
            return value == null ? OptionalLong.empty() : OptionalLong.of((Long) value);
        } else if (type == OptionalDouble.class) {
            return value == null ? OptionalDouble.empty() : OptionalDouble.of((Double) value);
        }
        return new AtomicReference<@Nullable Object>(value);
    }
}
