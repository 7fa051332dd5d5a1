package dev.rookery.internal.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.type.WritableTypeId;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import dev.rookery.Codec;
import dev.rookery.Encoded;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Encodes a type marked {@link Encoded} with its own codec, as one CBOR byte string, wherever it appears. */
final class UserCodecIntrospector extends NopAnnotationIntrospector {
    @Override
    public @Nullable Object findSerializer(Annotated annotated) {
        Codec<Object> codec = codecOf(annotated);
        return codec == null
                ? null
                : ReferenceFormat.around(
                        new JsonSerializer<Object>() {
                            @Override
                            public void serialize(Object value, JsonGenerator out, SerializerProvider provider)
                                    throws IOException {
                                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                                codec.write(value, new DataOutputStream(bytes));
                                out.writeBinary(bytes.toByteArray());
                            }

                            @Override
                            public void serializeWithType(
                                    Object value, JsonGenerator out, SerializerProvider provider, TypeSerializer types)
                                    throws IOException {
                                WritableTypeId id = types.writeTypePrefix(
                                        out, types.typeId(value, JsonToken.VALUE_EMBEDDED_OBJECT));
                                serialize(value, out, provider);
                                types.writeTypeSuffix(out, id);
                            }
                        },
                        annotated.getRawType());
    }

    @Override
    public @Nullable Object findDeserializer(Annotated annotated) {
        Codec<Object> codec = codecOf(annotated);
        return codec == null
                ? null
                : ReferenceFormat.around(
                        new JsonDeserializer<Object>() {
                            @Override
                            public Object deserialize(JsonParser in, DeserializationContext context)
                                    throws IOException {
                                return annotated
                                        .getRawType()
                                        .cast(codec.read(
                                                new DataInputStream(new ByteArrayInputStream(in.getBinaryValue()))));
                            }
                        },
                        annotated.getRawType());
    }

    /** Where such a type is the declared type, it is written without the type name that a supertype may ask for. */
    @Override
    public @Nullable TypeResolverBuilder<?> findTypeResolver(
            MapperConfig<?> config, AnnotatedClass annotated, JavaType type) {
        return annotated.getRawType().isAnnotationPresent(Encoded.class)
                ? StdTypeResolverBuilder.noTypeInfoBuilder()
                : null;
    }

    @SuppressWarnings("unchecked") // The codec gets only values of the class that names it.
    static Codec<Object> create(Encoded encoded) {
        return (Codec<Object>) Instantiator.factory(encoded.value()).get();
    }

    private static @Nullable Codec<Object> codecOf(Annotated annotated) {
        Encoded encoded =
                annotated instanceof AnnotatedClass ? annotated.getRawType().getAnnotation(Encoded.class) : null;
        return encoded == null ? null : create(encoded);
    }
}
