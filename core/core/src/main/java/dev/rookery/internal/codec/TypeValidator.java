package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.internal.bytes.Hashes;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses, at start-up, a type whose values would change or behave differently after encoding and decoding. Either
 * would make a restored replica diverge from its peers. Each refusal says how to fix the type.
 */
final class TypeValidator {
    /**
     * What a type is for. Every replica decodes a command from the same bytes, so a command alone may have collection
     * types with no defined order.
     */
    enum Use {
        COMMAND,
        RESULT,
        STATE
    }

    private static final Set<Class<?>> VALUES = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            Void.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            OptionalInt.class,
            java.util.OptionalLong.class,
            java.util.OptionalDouble.class);
    private static final Set<Class<?>> ORDERED = Set.of(
            List.class,
            ArrayList.class,
            java.util.LinkedList.class,
            Deque.class,
            ArrayDeque.class,
            SortedSet.class,
            NavigableSet.class,
            TreeSet.class,
            LinkedHashSet.class,
            EnumSet.class,
            SortedMap.class,
            NavigableMap.class,
            TreeMap.class,
            LinkedHashMap.class,
            EnumMap.class);
    private static final Set<Class<?>> ORDERED_ONCE_DECODED = Set.of(Collection.class, Set.class, Map.class);

    private final Use use;
    private final Set<JavaType> seen = new HashSet<>();
    private final Map<Class<?>, String> objects = new LinkedHashMap<>();

    private long shape;

    private TypeValidator(Use use) {
        this.use = use;
    }

    static TypeValidator check(JavaType type, Use use, String where) {
        TypeValidator check = new TypeValidator(use);
        check.visit(type, where);
        return check;
    }

    /** See {@link TypeCodec#objectsWithin}. */
    Map<Class<?>, String> objects() {
        return Collections.unmodifiableMap(objects);
    }

    /** See {@link TypeCodec#shape}. */
    long shape() {
        return shape;
    }

    private void visit(JavaType type, String where) {
        Class<?> raw = type.getRawClass();
        if (type.isTypeOrSubTypeOf(PRObject.class) && (use != Use.STATE || !seen.isEmpty())) {
            objects.putIfAbsent(raw, where);
            if (use == Use.STATE) {
                return;
            }
        }
        if (!seen.add(type) || isValue(raw)) {
            return;
        }
        Encoded encoded = raw.getAnnotation(Encoded.class);
        if (encoded != null) {
            requireNonNull(UserCodecIntrospector.create(encoded));
            refuseReferences(raw);
            savedFields(raw).forEach(field -> addToShape(field.getName(), field.getType()));
        } else if (type.isReferenceType() && isOptional(type.getContentType())) {
            throw refusal(where, raw, "within which an empty value would be lost", "use one Optional, not two");
        } else if (type.isArrayType() || type.isReferenceType() || raw == Optional.class) {
            visit(type.isArrayType() ? type.getContentType() : type.containedTypeOrUnknown(0), where);
        } else if (type.isContainerType()) {
            visitContainer(type, where);
        } else if (raw.getName().startsWith("java.")) {
            throw refusal(
                    where,
                    raw,
                    "which does not say how to restore it",
                    "use a more specific type, or a class with its own Codec");
        } else if (!SealedTypes.subtypes(raw).isEmpty()) {
            visitSealed(raw, where);
        } else {
            visitBean(type, where);
        }
    }

    private void visitContainer(JavaType type, String where) {
        Class<?> raw = type.getRawClass();
        if (!ORDERED.contains(raw) && !(use == Use.COMMAND && ORDERED_ONCE_DECODED.contains(raw))) {
            throw refusal(
                    where,
                    raw,
                    "whose order can differ between replicas",
                    type.isMapLikeType()
                            ? "use a SortedMap or a LinkedHashMap"
                            : "use a List, a SortedSet or a LinkedHashSet");
        }
        if (type.isMapLikeType() && !isValue(type.getKeyType().getRawClass())) {
            throw refusal(where, raw, "whose keys are not plain values", "use strings, numbers or enums as keys");
        }
        if (use == Use.STATE
                && type.isTypeOrSubTypeOf(SortedSet.class)
                && type.getContentType().isTypeOrSubTypeOf(PRObject.class)) {
            throw refusal(
                    where, raw, "whose order would depend on other objects", "use a List, or a SortedMap by sort key");
        }
        visit(type.getContentType(), where);
    }

    private void refuseReferences(Class<?> encoded) {
        for (Field field : use == Use.STATE ? savedFields(encoded) : List.<Field>of()) {
            JavaType held = Cbor.MAPPER.constructType(field.getGenericType());
            // Bounded, since a collection may be declared as its own element type.
            if (Stream.iterate(held, Objects::nonNull, JavaType::getContentType)
                    .limit(10)
                    .anyMatch(type -> type.isTypeOrSubTypeOf(PRObject.class))) {
                throw refusal(
                        encoded.getSimpleName() + "." + field.getName(),
                        field.getType(),
                        "but a Codec cannot write a reference to a PRObject",
                        "hold a Ref, or drop @Encoded");
            }
        }
    }

    private static void refuseHiddenFields(Class<?> type, String where) {
        Set<String> names = new HashSet<>();
        for (Field field : savedFields(type)) {
            if (!names.add(field.getName())) {
                throw refusal(where, type, "which has two fields named " + field.getName(), "rename one");
            }
        }
    }

    private static List<Field> savedFields(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(declarer -> Arrays.stream(declarer.getDeclaredFields()))
                .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                .toList();
    }

    private void visitSealed(Class<?> type, String where) {
        Set<String> names = new HashSet<>();
        for (Class<?> subtype : SealedTypes.subtypes(type)) {
            String name = TypeCodec.nameOf(subtype);
            if (!names.add(name)) {
                throw refusal(where, type, "which permits two classes named " + name, "give one a @WireName");
            }
            if (Modifier.isAbstract(subtype.getModifiers()) || PRObject.class.isAssignableFrom(subtype)) {
                throw refusal(where, type, "which permits " + name, "permit only concrete values");
            }
            addToShape(name, type);
            visit(Cbor.MAPPER.constructType(subtype), where);
        }
    }

    private void visitBean(JavaType type, String where) {
        Class<?> raw = type.getRawClass();
        JsonTypeInfo polymorphic = raw.getAnnotation(JsonTypeInfo.class);
        JsonSubTypes subtypes = raw.getAnnotation(JsonSubTypes.class);
        if (type.isAbstract() && (polymorphic == null || subtypes == null)) {
            throw refusal(
                    where,
                    raw,
                    "which is abstract",
                    "use a concrete class or a sealed type, or list its subtypes with @JsonTypeInfo(use = NAME) and @JsonSubTypes");
        }
        refuseClassNames(polymorphic, where, raw);
        refuseHiddenFields(raw, where);
        if (subtypes != null
                && Cbor.MAPPER
                                .getDeserializationConfig()
                                .introspectClassAnnotations(type)
                                .getClassAnnotations()
                                .get(JsonTypeInfo.class)
                        == null) {
            throw refusal(where, raw, "whose subtypes would not be told apart", "add @JsonTypeInfo(use = NAME)");
        }
        if (subtypes != null) {
            Arrays.stream(subtypes.value())
                    .forEach(subtype -> visit(Cbor.MAPPER.constructType(subtype.value()), where));
        }
        BeanDescription bean = Cbor.MAPPER.getDeserializationConfig().introspect(type);
        if (!type.isAbstract()
                && !raw.isRecord()
                && bean.findDefaultConstructor() == null
                && bean.findProperties().stream().noneMatch(BeanPropertyDefinition::hasConstructorParameter)) {
            throw refusal(
                    where,
                    raw,
                    "which cannot be constructed",
                    "make it a record, or a static class with a constructor without parameters");
        }
        for (BeanPropertyDefinition property : bean.findProperties()) {
            String field = raw.getSimpleName() + "." + property.getInternalName();
            refuseClassNames(
                    property.getPrimaryMember().getAnnotation(JsonTypeInfo.class), field, property.getRawPrimaryType());
            addToShape(property.getName(), property.getRawPrimaryType());
            visit(property.getPrimaryType(), field);
        }
    }

    private void addToShape(String field, Class<?> type) {
        shape += Hashes.of(field.hashCode(), type.getSimpleName().hashCode());
    }

    private static void refuseClassNames(@Nullable JsonTypeInfo info, String where, Class<?> type) {
        if (info != null && (info.use() == JsonTypeInfo.Id.CLASS || info.use() == JsonTypeInfo.Id.MINIMAL_CLASS)) {
            throw refusal(where, type, "which lets its bytes name any class", "use @JsonTypeInfo(use = NAME)");
        }
    }

    private static boolean isOptional(JavaType type) {
        return type.isReferenceType() || ValueValidator.OPTIONAL_NUMBERS.contains(type.getRawClass());
    }

    static boolean isValue(Class<?> type) {
        boolean time = type.getPackageName().equals("java.time")
                && (TemporalAccessor.class.isAssignableFrom(type) || TemporalAmount.class.isAssignableFrom(type));
        return type.isPrimitive() || type.isEnum() || VALUES.contains(type) || time;
    }

    private static IllegalArgumentException refusal(String where, Class<?> type, String problem, String fix) {
        return new IllegalArgumentException(
                where + " has the type " + type.getSimpleName() + ", " + problem + "; " + fix + ".");
    }
}
