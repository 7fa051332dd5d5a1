package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.rookery.Encoded;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the first release wrote for a class with annotations that only Jackson can interpret, with Jackson set up
 * as it was then. Nothing is written this way, and a service without such a class never loads this one.
 */
final class JacksonMigration {
    private static final ObjectMapper MAPPER = CBORMapper.builder(factory(Integer.MAX_VALUE))
            .annotationIntrospector(
                    AnnotationIntrospector.pair(new OwnAnnotations(), new JacksonAnnotationIntrospector()))
            .visibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
            .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .visibility(PropertyAccessor.CREATOR, JsonAutoDetect.Visibility.ANY)
            // A class that is written as an array has its fields in this order.
            .enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .disable(MapperFeature.USE_GETTERS_AS_SETTERS)
            .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .addModules(new JavaTimeModule(), new Jdk8Module(), JacksonMigrationModule.create())
            .build();

    private static final CBORFactory COMMANDS = factory(Cbor.MAX_NUMBER_LENGTH);

    private JacksonMigration() {}

    /** @param bytes one item, which has been checked for depth and for references to strings */
    static @Nullable Object read(JavaType type, ByteSlice bytes, CborReader context) {
        ObjectReader reader = MAPPER.readerFor(type)
                .withAttribute(CborReader.class, context)
                .withHandler(new UnknownFieldHandler(context.unknownFields()));
        try {
            return (context.limitsNumbers() ? reader.with(COMMANDS) : reader)
                    .readValue(bytes.array(), bytes.offset(), bytes.length());
        } catch (IOException | RuntimeException e) {
            ValueException.rethrowErrorIn(e);
            if ((e instanceof JsonMappingException ? e.getCause() : e) instanceof ValueException own) {
                throw own;
            }
            throw ValueException.holds(
                    "a " + type.getRawClass().getSimpleName() + " that its Jackson annotations cannot read",
                    "keep the annotations that it was written with");
        }
    }

    /** The properties that the first release wrote for a class, for {@link JacksonRedactionCheck}. */
    static List<BeanPropertyDefinition> writtenProperties(JavaType type) {
        return MAPPER.getSerializationConfig().introspect(type).findProperties().stream()
                .filter(BeanPropertyDefinition::couldSerialize)
                .toList();
    }

    private static CBORFactory factory(int maxNumberLength) {
        return CBORFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxStringLength(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .maxNumberLength(maxNumberLength)
                        .build())
                // Map keys are users' data. A shared table of names would keep thousands, of any size.
                .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                .build();
    }

    /** These bytes are older than the code, so no field in them was added by a later version. */
    private static final class UnknownFieldHandler extends DeserializationProblemHandler {
        private final UnknownFields policy;

        UnknownFieldHandler(UnknownFields policy) {
            this.policy = policy;
        }

        @Override
        public boolean handleUnknownProperty(
                DeserializationContext context, JsonParser in, JsonDeserializer<?> decoder, Object owner, String name)
                throws IOException {
            if (policy != UnknownFields.SKIP_ADDED) {
                throw UnknownFields.refusal(owner instanceof Class<?> type ? type : owner.getClass(), name);
            }
            in.skipChildren();
            return true;
        }
    }

    /** Interprets {@link Encoded}, and sealed types with their {@link WireName}s. */
    private static final class OwnAnnotations extends NopAnnotationIntrospector {
        private static final long serialVersionUID = 1;

        @Override
        public @Nullable Object findDeserializer(Annotated annotated) {
            Class<?> type = annotated.getRawType();
            Encoded encoded = annotated instanceof AnnotatedClass ? type.getAnnotation(Encoded.class) : null;
            if (encoded == null) {
                return null;
            }
            UserCodec codec = new UserCodec(type, encoded);
            return JacksonMigrationModule.orReference(type, new JsonDeserializer<Object>() {
                @Override
                public @Nullable Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
                    return codec.decode(ByteSlice.of(in.getBinaryValue()));
                }
            });
        }

        @Override
        public @Nullable TypeResolverBuilder<?> findTypeResolver(
                MapperConfig<?> config, AnnotatedClass annotated, JavaType type) {
            if (annotated.getRawType().isAnnotationPresent(Encoded.class)) {
                return StdTypeResolverBuilder.noTypeInfoBuilder();
            }
            return Subtypes.isSealed(annotated.getRawType())
                    ? new StdTypeResolverBuilder()
                            .init(JsonTypeInfo.Id.NAME, null)
                            .inclusion(JsonTypeInfo.As.WRAPPER_OBJECT)
                    : null;
        }

        @Override
        public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
            return annotated instanceof AnnotatedClass && Subtypes.isSealed(annotated.getRawType())
                    ? Instantiator.concrete(annotated.getRawType()).stream()
                            .map(subtype -> new NamedType(subtype, TypeCodec.nameOf(subtype)))
                            .toList()
                    : null;
        }
    }
}
