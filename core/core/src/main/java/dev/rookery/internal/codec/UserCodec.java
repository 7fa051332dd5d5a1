package dev.rookery.internal.codec;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes a type marked {@link Encoded} with its own {@link Codec}, as one byte string. */
final class UserCodec extends ValueCodec {
    private final Class<?> type;
    private final Codec<Object> codec;
    private final boolean takesSubclasses;

    @SuppressWarnings("unchecked") // The codec gets only values of the class that names it.
    UserCodec(Class<?> type, Encoded encoded) {
        this.type = type;
        this.codec = (Codec<Object>) Instantiator.factory(encoded.value()).get();
        this.takesSubclasses = type.isEnum() || Modifier.isAbstract(type.getModifiers());
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        if (out.verifies()) {
            out.writeVerified(this, value);
            return;
        }
        if (value.getClass() != type && !takesSubclasses) {
            throw PolymorphicCodec.unlisted(type);
        }
        int start = out.startBytes();
        try {
            codec.write(value, new UserCodecOutput(out));
        } catch (IOException | RuntimeException e) {
            throw failure(e);
        }
        out.endBytes(start);
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        UserCodecInput content = new UserCodecInput(in.bytes());
        Object value = decode(content);
        if (in.unknownFields() == UnknownFields.TRY && content.available() > 0) {
            throw ValueException.holds("bytes that the Codec of " + type.getSimpleName() + " leaves unread");
        }
        return value;
    }

    @Nullable
    Object decode(ByteSlice content) {
        return decode(new UserCodecInput(content));
    }

    private @Nullable Object decode(UserCodecInput content) {
        try {
            return type.cast(codec.read(content));
        } catch (IOException | RuntimeException e) {
            throw failure(e);
        }
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return graph.define(this, type, () -> {
            Map<String, TypeDefinition.Member> fields = new HashMap<>();
            FieldSchema.instanceFields(type).stream()
                    .filter(field ->
                            !Modifier.isTransient(field.getModifiers()) && field.getDeclaringClass() != Enum.class)
                    .forEach(field -> fields.put(
                            field.getName() + "/" + field.getType().getSimpleName(),
                            TypeDefinition.Member.current(null)));
            return TypeDefinition.of(TypeDefinition.Kind.CODEC, fields);
        });
    }

    private ValueException failure(Exception e) {
        return e instanceof ValueException own
                ? own
                : ValueException.thrownBy("the Codec of " + type.getSimpleName(), e);
    }
}
