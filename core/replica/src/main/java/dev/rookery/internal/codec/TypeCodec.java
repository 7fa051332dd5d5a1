package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.ContextAttributes;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Hashes;
import dev.rookery.internal.wire.Text;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes the values of one type as CBOR. Thread-safe. Both ways fail only with a {@link CodecException}. */
public final class TypeCodec {
    private static final ClassValue<TypeCodec> STORED = checked(TypeCheck.Use.STATE);
    private static final ClassValue<TypeCodec> EVENTS = checked(TypeCheck.Use.RESULT);

    private static final int FIRST_GUESS_BYTES = 32;
    private static final int MAX_REASON_CHARS = 600;

    private final String name;
    private final Bytes label;
    private final Map<Class<?>, String> objectsWithin;
    private final long shape;
    private final ValueCheck values;
    private final ObjectWriter writer;
    private final ObjectReader reader;
    private final @Nullable Shortcut shortcut;

    TypeCodec(JavaType type, TypeCheck.Use use, String where) {
        TypeCheck check = TypeCheck.check(type, use, where);
        objectsWithin = check.objects();
        values = new ValueCheck(type, use);
        name = nameOf(type.getRawClass());
        label = new Encoder().text(name).done();
        shape = Hashes.of(name.hashCode(), check.shape());
        ContextAttributes attributes = use == TypeCheck.Use.STATE
                ? ContextAttributes.getEmpty().withSharedAttribute(FixedCollections.class, true)
                : ContextAttributes.getEmpty();
        writer = Cbor.MAPPER.writerFor(type).with(attributes);
        ObjectReader unlimited = Cbor.MAPPER.readerFor(type).with(attributes);
        reader = use == TypeCheck.Use.COMMAND ? unlimited.with(Cbor.COMMANDS) : unlimited;
        shortcut = Shortcuts.of(type, use);
    }

    /** The codec of a class of replicated objects; an {@link IllegalArgumentException} says why it cannot be one. */
    public static TypeCodec stored(Class<? extends PRObject> type) {
        return STORED.get(type);
    }

    /** The codec of a class of events; an {@link IllegalArgumentException} says why it cannot be one. */
    public static TypeCodec event(Class<?> type) {
        return EVENTS.get(type);
    }

    static String nameOf(Class<?> type) {
        WireName annotation = type.getAnnotation(WireName.class);
        return annotation == null ? type.getSimpleName() : annotation.value();
    }

    /** The type's wire name. */
    public String name() {
        return name;
    }

    /** The classes of {@link PRObject} that a value can hold, each with a field that does. In state they are references. */
    public Map<Class<?>, String> objectsWithin() {
        return objectsWithin;
    }

    /** A hash of the type's name and of all fields within, which tells two versions of it apart. */
    public long shape() {
        return shape;
    }

    public Bytes encode(@Nullable Object value) {
        return encode(Bytes.EMPTY, value, null);
    }

    /** The wire name, then the value. */
    public Bytes encodeNamed(Object value) {
        return encode(label, value, null);
    }

    public Bytes encodeNamed(Object value, References references) {
        return encode(label, value, references);
    }

    public @Nullable Object decode(Bytes bytes) {
        return decode(bytes, null);
    }

    public @Nullable Object decode(Bytes bytes, @Nullable References references) {
        if (shortcut != null) {
            try {
                Items in = new Items(bytes);
                Object value = shortcut.read(in);
                in.expectNoMore();
                return value;
            } catch (IOException | ReflectiveOperationException | RuntimeException leftToJackson) {
                // It reads what else it can, and says what is wrong with the rest.
            }
        }
        try {
            new Items(bytes).refuseAliases();
            return (references == null ? reader : reader.withAttribute(References.class, references))
                    .readValue(bytes.array(), bytes.offset(), bytes.length());
        } catch (IOException | RuntimeException e) {
            throw new CodecException(name + " cannot be decoded: " + reason(e), e);
        }
    }

    /** For a {@link #stored} class, whose values are never null. */
    public PRObject decodeObject(Bytes bytes, @Nullable References references) {
        if (decode(bytes, references) instanceof PRObject object) {
            return object;
        }
        throw new CodecException(name + " cannot be decoded: it is null", null);
    }

    private Bytes encode(Bytes prefix, @Nullable Object value, @Nullable References references) {
        try {
            Bytes encoded = write(prefix, value, references);
            values.check(value);
            return encoded;
        } catch (IOException | RuntimeException e) {
            throw new CodecException(name + " cannot be encoded: " + reason(e), e);
        }
    }

    private Bytes write(Bytes prefix, @Nullable Object value, @Nullable References references) throws IOException {
        if (shortcut != null) {
            try {
                Encoder out = new Encoder(FIRST_GUESS_BYTES).raw(prefix);
                shortcut.write(value, out);
                Bytes written = out.done();
                // Whoever keeps them counts only their length.
                return written.array().length - written.length() > FIRST_GUESS_BYTES ? written.copy() : written;
            } catch (IOException | ReflectiveOperationException | RuntimeException leftToJackson) {
                // As in decode.
            }
        }
        Bytes fields = Bytes.of((references == null ? writer : writer.withAttribute(References.class, references))
                .writeValueAsBytes(value));
        return prefix.length() == 0
                ? fields
                : new Encoder(prefix.length() + fields.length())
                        .raw(prefix)
                        .raw(fields)
                        .done();
    }

    private static ClassValue<TypeCodec> checked(TypeCheck.Use use) {
        return new ClassValue<>() {
            @Override
            protected TypeCodec computeValue(Class<?> type) {
                return new TypeCodec(Cbor.MAPPER.constructType(type), use, type.getSimpleName());
            }
        };
    }

    private static String reason(Exception e) {
        String constraint = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .filter(StreamConstraintsException.class::isInstance)
                .map(Throwable::getMessage)
                .collect(Collectors.joining());
        if (constraint.startsWith("Number")) {
            return "a number in it takes over " + Cbor.MAX_NUMBER_LENGTH + " bytes; send it as a byte[].";
        }
        if (!constraint.isEmpty()) {
            return "it holds itself, or is nested over " + Cbor.MAX_DEPTH
                    + " levels deep; use a List in place of a chain, or split it into several objects.";
        }
        String message = e instanceof JsonProcessingException jackson ? jackson.getOriginalMessage() : e.getMessage();
        return Text.line(Text.cut(Objects.toString(message, e.getClass().getSimpleName()), MAX_REASON_CHARS));
    }
}
