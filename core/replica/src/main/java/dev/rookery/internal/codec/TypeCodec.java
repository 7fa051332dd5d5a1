package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Text;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Encodes the values of one type as CBOR. Thread-safe. Both ways fail only with a {@link CodecException}. */
public final class TypeCodec {
    private static final ClassValue<TypeCodec> STORED = checked(TypeCheck.Use.STATE);
    private static final ClassValue<TypeCodec> EVENTS = checked(TypeCheck.Use.RESULT);

    private final String name;
    private final ObjectWriter writer;
    private final ObjectReader reader;

    TypeCodec(JavaType type) {
        Class<?> raw = type.getRawClass();
        WireName annotation = raw.getAnnotation(WireName.class);
        name = annotation == null ? raw.getSimpleName() : annotation.value();
        writer = Cbor.MAPPER.writerFor(type);
        reader = Cbor.MAPPER.readerFor(type);
    }

    /** The codec of a class of replicated objects; an {@link IllegalArgumentException} says why it cannot be one. */
    public static TypeCodec stored(Class<? extends PRObject> type) {
        return STORED.get(type);
    }

    /** The codec of a class of events; an {@link IllegalArgumentException} says why it cannot be one. */
    public static TypeCodec event(Class<?> type) {
        return EVENTS.get(type);
    }

    /** The type's wire name. */
    public String name() {
        return name;
    }

    public Bytes encode(@Nullable Object value) {
        try {
            return Bytes.of(writer.writeValueAsBytes(value));
        } catch (IOException | RuntimeException e) {
            throw new CodecException(name + " cannot be encoded: " + reason(e), e);
        }
    }

    /** The wire name, then the value. */
    public Bytes encodeNamed(Object value) {
        Bytes fields = encode(value);
        return new Encoder(fields.length() + name.length() + 10)
                .text(name)
                .raw(fields)
                .done();
    }

    public @Nullable Object decode(Bytes bytes) {
        try {
            return reader.readValue(bytes.array(), bytes.offset(), bytes.length());
        } catch (IOException | RuntimeException e) {
            throw new CodecException(name + " cannot be decoded: " + reason(e), e);
        }
    }

    private static ClassValue<TypeCodec> checked(TypeCheck.Use use) {
        return new ClassValue<>() {
            @Override
            protected TypeCodec computeValue(Class<?> type) {
                JavaType javaType = Cbor.MAPPER.constructType(type);
                TypeCheck.check(javaType, use);
                return new TypeCodec(javaType);
            }
        };
    }

    private static String reason(Exception e) {
        String message = e instanceof JsonProcessingException jackson ? jackson.getOriginalMessage() : e.getMessage();
        return Text.line(Objects.toString(message, e.getClass().getSimpleName()));
    }
}
