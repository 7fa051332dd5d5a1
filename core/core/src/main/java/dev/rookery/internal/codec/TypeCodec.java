package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.ContextAttributes;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the values of one type as CBOR. Thread-safe. Encoding and decoding fail only with a {@link CodecException}.
 */
public final class TypeCodec {
    private static final ClassValue<TypeCodec> STORED = checked(TypeValidator.Use.STATE);
    private static final ClassValue<TypeCodec> EVENTS = checked(TypeValidator.Use.RESULT);

    private static final int FIRST_GUESS_BYTES = 32;
    private static final int MAX_REASON_CHARS = 600;

    private final String name;
    private final ByteSlice label;
    private final Map<Class<?>, String> objectsWithin;
    private final long shape;
    private final ValueValidator values;
    private final ObjectWriter writer;
    private final ObjectReader reader;
    private final @Nullable FastCodec fastCodec;
    private final UnknownFields.Policy unknownFields;

    TypeCodec(JavaType type, TypeValidator.Use use, String where) {
        TypeValidator check = TypeValidator.check(type, use, where);
        objectsWithin = check.objects();
        values = new ValueValidator(type, use);
        name = nameOf(type.getRawClass());
        label = new Encoder().text(name).done();
        shape = Hashes.of(name.hashCode(), check.shape());
        ContextAttributes attributes = use == TypeValidator.Use.STATE
                ? ContextAttributes.getEmpty().withSharedAttribute(ImmutableCollectionsModule.class, true)
                : ContextAttributes.getEmpty();
        writer = Cbor.MAPPER.writerFor(type).with(attributes);
        ObjectReader unlimited = Cbor.MAPPER.readerFor(type).with(attributes).withHandler(UnknownFields.HANDLER);
        reader = use == TypeValidator.Use.COMMAND ? unlimited.with(Cbor.COMMANDS) : unlimited;
        fastCodec = FastCodecFactory.of(type, use);
        unknownFields = switch (use) {
            case STATE -> UnknownFields.Policy.SKIP_ADDED;
            case COMMAND -> UnknownFields.Policy.SKIP_ADDED_IF_UNSET;
            case RESULT -> UnknownFields.Policy.SKIP;
        };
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

    /**
     * The {@link PRObject} classes that a value can contain, each with the name of a field that has that type. In
     * stored objects such fields are references.
     */
    public Map<Class<?>, String> objectsWithin() {
        return objectsWithin;
    }

    /** A hash of the type's name and of all fields within, which tells two versions of it apart. */
    public long shape() {
        return shape;
    }

    public ByteSlice encode(@Nullable Object value) {
        return encode(ByteSlice.EMPTY, value, null);
    }

    /** The wire name, then the value. */
    public ByteSlice encodeNamed(Object value) {
        return encode(label, value, null);
    }

    public ByteSlice encodeNamed(Object value, ReferenceResolver references) {
        return encode(label, value, references);
    }

    /** As {@link #encodeNamed}, for an object that is to be stored. It also fails if the object would not come back. */
    public ByteSlice encodeChecked(PRObject object, @Nullable ReferenceResolver references) {
        ByteSlice encoded = encode(label, object, references);
        Decoder in = new Decoder(encoded);
        in.text();
        if (!isEncodingOf(encoded, decodeObject(in.rest(), references), references)) {
            throw new CodecException(name + " cannot be encoded: it would come back as another value.", null);
        }
        return encoded;
    }

    /** Whether these are the bytes that {@link #encodeNamed} gives for the object. */
    public boolean isEncodingOf(ByteSlice encoded, PRObject object, @Nullable ReferenceResolver references) {
        return encoded.equals(encode(label, object, references));
    }

    public @Nullable Object decode(ByteSlice bytes) {
        return decode(bytes, null);
    }

    public @Nullable Object decode(ByteSlice bytes, @Nullable ReferenceResolver references) {
        return decode(bytes, references, unknownFields);
    }

    /** Whether the bytes are one value in CBOR, and not null. No version of any type can decode any other bytes. */
    public static boolean isWellFormed(ByteSlice bytes) {
        try {
            new CborPrimitives(bytes).refuseAliases();
            JsonNode value = Cbor.MAPPER
                    .readerFor(JsonNode.class)
                    .with(Cbor.COMMANDS)
                    .readValue(bytes.array(), bytes.offset(), bytes.length());
            return !value.isNull();
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    private @Nullable Object decode(
            ByteSlice bytes, @Nullable ReferenceResolver references, UnknownFields.Policy policy) {
        if (fastCodec != null) {
            try {
                CborPrimitives in = new CborPrimitives(bytes);
                Object value = fastCodec.read(in);
                in.expectNoMore();
                return value;
            } catch (IOException | ReflectiveOperationException | RuntimeException leftToJackson) {
                // Jackson decodes what the fast path cannot, or reports the error.
            }
        }
        try {
            new CborPrimitives(bytes).refuseAliases();
            UnknownFields unknown = new UnknownFields(policy);
            Object value = (references == null ? reader : reader.withAttribute(ReferenceResolver.class, references))
                    .withAttribute(UnknownFields.class, unknown)
                    .readValue(bytes.array(), bytes.offset(), bytes.length());
            unknown.check(bytes);
            return value;
        } catch (IOException | RuntimeException e) {
            rethrowErrorIn(e);
            throw new CodecException(name + " cannot be decoded: " + reason(e), e);
        }
    }

    /** For a {@link #stored} class, whose values are never null. It skips the fields that a later version has added. */
    public PRObject decodeObject(ByteSlice bytes, @Nullable ReferenceResolver references) {
        return decodeObject(bytes, references, unknownFields);
    }

    /** As {@link #decodeObject}, but it refuses every field that the class does not know. */
    public PRObject decodeObjectStrictly(ByteSlice bytes, @Nullable ReferenceResolver references) {
        return decodeObject(bytes, references, UnknownFields.Policy.REFUSE);
    }

    private PRObject decodeObject(
            ByteSlice bytes, @Nullable ReferenceResolver references, UnknownFields.Policy policy) {
        if (decode(bytes, references, policy) instanceof PRObject object) {
            return object;
        }
        throw new CodecException(name + " cannot be decoded: it is null", null);
    }

    private ByteSlice encode(ByteSlice prefix, @Nullable Object value, @Nullable ReferenceResolver references) {
        try {
            ByteSlice encoded = write(prefix, value, references);
            values.check(value);
            return encoded;
        } catch (IOException | RuntimeException e) {
            rethrowErrorIn(e);
            throw new CodecException(name + " cannot be encoded: " + reason(e), e);
        }
    }

    private ByteSlice write(ByteSlice prefix, @Nullable Object value, @Nullable ReferenceResolver references)
            throws IOException {
        if (fastCodec != null) {
            try {
                Encoder out = new Encoder(FIRST_GUESS_BYTES).raw(prefix);
                fastCodec.write(value, out);
                ByteSlice written = out.done();
                // Callers account for a slice by its length, so it must not pin a much larger array.
                return written.array().length - written.length() > FIRST_GUESS_BYTES ? written.copy() : written;
            } catch (IOException | ReflectiveOperationException | RuntimeException leftToJackson) {
                // Jackson encodes what the fast path cannot, or reports the error.
            }
        }
        ByteSlice fields =
                ByteSlice.of((references == null ? writer : writer.withAttribute(ReferenceResolver.class, references))
                        .writeValueAsBytes(value));
        return prefix.length() == 0
                ? fields
                : new Encoder(prefix.length() + fields.length())
                        .raw(prefix)
                        .raw(fields)
                        .done();
    }

    private static ClassValue<TypeCodec> checked(TypeValidator.Use use) {
        return new ClassValue<>() {
            @Override
            protected TypeCodec computeValue(Class<?> type) {
                return new TypeCodec(Cbor.MAPPER.constructType(type), use, type.getSimpleName());
            }
        };
    }

    /**
     * Jackson wraps what a constructor throws. An {@link Error} must not become a codec failure, since it may not occur
     * at other replicas.
     */
    private static void rethrowErrorIn(Exception e) {
        for (Throwable cause : causesOf(e)) {
            if (cause instanceof Error error) {
                throw error;
            }
        }
    }

    private static List<Throwable> causesOf(Exception e) {
        return Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .toList();
    }

    private static String reason(Exception e) {
        String constraint = causesOf(e).stream()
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
        return MessageText.line(
                MessageText.truncate(Objects.toString(message, e.getClass().getSimpleName()), MAX_REASON_CHARS));
    }
}
