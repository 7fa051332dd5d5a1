package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.MutableConfigOverride;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** Jackson, configured so that each value has one encoding and decodes to an equal value. */
final class Cbor {
    /** Low enough that encoding and decoding never overflow a thread's stack. */
    static final int MAX_DEPTH = 200;

    /** The longest number in a command, in bytes or in digits. Converting between the two takes quadratic time. */
    static final int MAX_NUMBER_LENGTH = 10_000;

    /**
     * Limits the length of numbers, for bytes that a client chose. Results and state have no such limit, since whatever
     * a handler computed must decode.
     */
    static final CBORFactory COMMANDS = factory(MAX_NUMBER_LENGTH);

    static final ObjectMapper MAPPER = CBORMapper.builder(factory(Integer.MAX_VALUE))
            .annotationIntrospector(AnnotationIntrospector.pair(
                    AnnotationIntrospector.pair(new UserCodecIntrospector(), new SealedTypes()),
                    new JacksonAnnotationIntrospector()))
            .visibility(PropertyAccessor.ALL, Visibility.NONE)
            .visibility(PropertyAccessor.FIELD, Visibility.ANY)
            .visibility(PropertyAccessor.CREATOR, Visibility.ANY)
            .enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .disable(MapperFeature.USE_GETTERS_AS_SETTERS)
            .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
            .disable(SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
            .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            // As numbers, these would lose their zones.
            .withConfigOverride(ZonedDateTime.class, Cbor::asText)
            .withConfigOverride(OffsetDateTime.class, Cbor::asText)
            // UnknownFields handles unknown properties.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            // Otherwise the few bytes of 1e99999 would become a BigInteger of that many digits.
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .addModules(new JavaTimeModule(), new Jdk8Module())
            .addModules(
                    StringModule.module(),
                    ReferenceFormat.module(),
                    ImmutableCollectionsModule.module(),
                    CanonicalNaNModule.module())
            .addModule(new SimpleModule()
                    .addAbstractTypeMapping(Set.class, LinkedHashSet.class)
                    .addKeySerializer(YearMonth.class, new YearMonthKeys()))
            .build();

    static {
        MAPPER.getSerializerProvider().setNullKeySerializer(StringModule.KEY_WRITER);
    }

    private Cbor() {}

    private static CBORFactory factory(int maxNumberLength) {
        return CBORFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .maxStringLength(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .maxNumberLength(maxNumberLength)
                        .build())
                .streamWriteConstraints(com.fasterxml.jackson.core.StreamWriteConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .build())
                // Map keys are users' data. A shared table of names would keep thousands, of any size.
                .disable(com.fasterxml.jackson.core.JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                .build();
    }

    /** Beyond four digits, Jackson's parser requires a sign that {@code toString} leaves out. */
    private static final class YearMonthKeys extends JsonSerializer<YearMonth> {
        private static final DateTimeFormatter SIGNED = DateTimeFormatter.ofPattern("uuuu-MM", Locale.ROOT);

        @Override
        public void serialize(YearMonth key, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeFieldName(SIGNED.format(key));
        }
    }

    private static void asText(MutableConfigOverride type) {
        type.setFormat(JsonFormat.Value.forShape(JsonFormat.Shape.STRING));
    }
}
