package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonIdentityReference;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.Converter;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Member;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a class in a command, a result or an event if Jackson would mask a value that the codecs send whole. The
 * first release encoded with Jackson, so a service may rely on that to keep a secret.
 */
final class JacksonRedactionCheck {
    private static final String ONE_WAY = "a serializer or converter that has no deserializer";
    private static final String CLASS_CURE = "mark the field that holds it @JsonIgnore, or give the class a Codec; "
            + "if it hides nothing, remove it or add its deserializer";
    private static final String FIELD_CURE = "mark the field @JsonIgnore, or put the masked value in it; if it hides "
            + "nothing, remove it or add its deserializer";

    /** Jackson's own serializers that write nothing of a value. */
    private static final Set<String> BLANKING = Set.of("NullSerializer", "ToEmptyObjectSerializer");

    private JacksonRedactionCheck() {}

    /** Checks what applies to the value as a whole. */
    static void checkClass(ClassSchema schema, JavaType type, String where) {
        Annotations annotations = schema.annotations();
        checkInclusion(annotations, schema.type(), where);
        JsonSerialize writer = annotations.find(JsonSerialize.class).orElse(null);
        JsonDeserialize reader = annotations.find(JsonDeserialize.class).orElse(null);
        if (isOneWay(writer, reader, type)
                || (type.isTypeOrSubTypeOf(JsonSerializable.class) && !readsValue(reader))
                || (writer != null && type.isEnumType() && masksKeys(writer, reader, type))) {
            throw refusal(where, schema.type(), ONE_WAY, CLASS_CURE);
        }
        AccessibleObject member = schema.valueMember().orElse(null);
        if (member == null) {
            return;
        }
        JavaType content = CodecBuilder.resolve(DelegatingCodec.typeOf(member));
        JsonSerialize ofMember =
                Annotations.of(member).find(JsonSerialize.class).orElse(null);
        if (isOneWay(ofMember, reader, content)) {
            throw refusal(where, schema.type(), ONE_WAY, CLASS_CURE);
        } else if (type.isEnumType() && member.trySetAccessible() && !tellsConstantsApart(member, schema.type())) {
            throw refusal(where, schema.type(), "a @JsonValue that several constants share", CLASS_CURE);
        }
    }

    /** Checks a class that is written as its fields. */
    static void checkFields(ClassSchema schema, ValueConstructor creator, JavaType type, String where) {
        boolean hasCreatorOfValue = ValueConstructor.candidates(schema.type())
                .anyMatch(other -> Annotations.of(other).isCreator() && !other.equals(creator.executable()));
        if (schema.valueMember().isPresent()
                && !hasCreatorOfValue
                && !readsValue(schema.annotations().find(JsonDeserialize.class).orElse(null))) {
            String name = ((Member) schema.valueMember().orElseThrow()).getName();
            throw refusal(where, schema.type(), "the @JsonValue " + name + ", which no creator takes", CLASS_CURE);
        }
        List<FieldSchema> written =
                schema.fields().stream().filter(FieldSchema::isWritten).toList();
        written.forEach(
                field -> checkInclusion(field.annotations(), field.field().getType(), nameOf(schema, field)));
        if (schema.needsJackson(creator) || schema.hasAnnotationsBesideFields()) {
            List<BeanPropertyDefinition> properties = JacksonMigration.writtenProperties(type);
            written.forEach(field -> checkField(schema, field, properties));
        }
    }

    private static String nameOf(ClassSchema schema, FieldSchema field) {
        return schema.type().getSimpleName() + "." + field.field().getName();
    }

    private static void checkField(ClassSchema schema, FieldSchema field, List<BeanPropertyDefinition> properties) {
        String where = nameOf(schema, field);
        Class<?> type = field.field().getType();
        List<BeanPropertyDefinition> own = properties.stream()
                .filter(property ->
                        property.getInternalName().equals(field.field().getName())
                                || field.isCalled(property.getName(), schema.type()))
                .toList();
        if (own.isEmpty()) {
            throw refusal(where, type, "an annotation on a method or a parameter", "put that on the field");
        }
        for (BeanPropertyDefinition property : own) {
            // It has the annotations of the field, of its accessors and of its parameter.
            AnnotatedMember source = property.getAccessor();
            JsonSerialize writer = source.getAnnotation(JsonSerialize.class);
            JsonIdentityReference identity = source.getAnnotation(JsonIdentityReference.class);
            if (isOneWay(writer, source.getAnnotation(JsonDeserialize.class), source.getType())) {
                throw refusal(where, type, ONE_WAY, FIELD_CURE);
            } else if (identity != null && identity.alwaysAsId()) {
                throw refusal(where, type, "@JsonIdentityReference", "put the id in the field, or remove that");
            } else if (source instanceof AnnotatedMethod && !isAccessorCalled(schema, field, source)) {
                throw refusal(
                        where,
                        type,
                        "the getter " + source.getName(),
                        "remove the getter's annotations, and mark the field @JsonIgnore or put the masked value in "
                                + "it; if the getter hides nothing, move them to the field");
            }
        }
    }

    private static boolean isAccessorCalled(ClassSchema schema, FieldSchema field, AnnotatedMember getter) {
        return schema.annotatedAccessor(field)
                .filter(accessor -> accessor.getName().equals(getter.getName()))
                .isPresent();
    }

    /** Refuses a {@link JsonInclude} with which a user's own class decides what is left out. */
    private static void checkInclusion(Annotations annotations, Class<?> type, String where) {
        if (annotations
                .find(JsonInclude.class)
                .filter(include -> include.valueFilter() != Void.class || include.contentFilter() != Void.class)
                .isPresent()) {
            throw refusal(where, type, "the filter of a @JsonInclude", "remove it, and leave such values unset");
        }
    }

    private static boolean isOneWay(@Nullable JsonSerialize writer, @Nullable JsonDeserialize reader, JavaType type) {
        if (writer == null || readsValue(reader)) {
            return false;
        }
        JavaType content = type.getContentType();
        JavaType key = type.getKeyType();
        boolean readsContent = reader != null
                && (reader.contentUsing() != JsonDeserializer.None.class
                        || reader.contentConverter() != Converter.None.class);
        return mayMask(writer.using(), writer.converter(), writer.as(), type)
                || (content != null
                        && !readsContent
                        && mayMask(writer.contentUsing(), writer.contentConverter(), writer.contentAs(), content))
                || (key != null && masksKeys(writer, reader, key));
    }

    private static boolean masksKeys(JsonSerialize writer, @Nullable JsonDeserialize reader, JavaType key) {
        return (reader == null || reader.keyUsing() == KeyDeserializer.None.class)
                && mayMask(writer.keyUsing(), Converter.None.class, writer.keyAs(), key);
    }

    private static boolean readsValue(@Nullable JsonDeserialize reader) {
        return reader != null
                && (reader.using() != JsonDeserializer.None.class || reader.converter() != Converter.None.class);
    }

    /** @param shownAs a supertype has fewer fields */
    private static boolean mayMask(Class<?> serializer, Class<?> converter, Class<?> shownAs, JavaType type) {
        Class<?> raw = type.getRawClass();
        return converter != Converter.None.class
                || (serializer != JsonSerializer.None.class && !isLossless(serializer, raw))
                || (shownAs != Void.class
                        && !raw.isAssignableFrom(shownAs)
                        && !raw.getName().startsWith("java."));
    }

    /** For any other type than the JDK's values, {@code ToStringSerializer} calls a method that may mask. */
    private static boolean isLossless(Class<?> serializer, Class<?> type) {
        return serializer.getName().startsWith("com.fasterxml.jackson.")
                && !BLANKING.contains(serializer.getSimpleName())
                && Scalars.of(type) != null
                && !(type.isArray() && serializer.getSimpleName().equals("ToStringSerializer"));
    }

    private static boolean tellsConstantsApart(AccessibleObject member, Class<?> type) {
        Object[] constants = type.getEnumConstants();
        return Stream.of(constants)
                        .map(constant -> DelegatingCodec.valueOf(member, constant))
                        .distinct()
                        .count()
                == constants.length;
    }

    private static IllegalArgumentException refusal(String where, Class<?> type, String mask, String cure) {
        return CodecBuilder.refusal(where, type, "which would be sent whole in spite of " + mask, cure);
    }
}
