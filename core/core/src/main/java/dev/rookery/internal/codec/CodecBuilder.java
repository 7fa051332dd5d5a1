package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes the codec of a declared type and of all types within it. At start-up it refuses a type whose values would not
 * come back, with an {@link IllegalArgumentException} that says how to fix the type.
 */
final class CodecBuilder {
    /** The key types whose hash codes are specified, so that a {@link ConcurrentHashMap} of them has one order. */
    private static final Set<Class<?>> HASHED_BY_VALUE = Set.of(
            String.class,
            Character.class,
            Boolean.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            UUID.class);

    private record Key(JavaType type, FieldFilter filter) {}

    private final Use use;
    private final Map<Key, ValueCodec> built = new HashMap<>();
    private final Map<Class<?>, String> objects = new LinkedHashMap<>();

    CodecBuilder(Use use) {
        this.use = use;
    }

    static JavaType resolve(Type type) {
        return TypeFactory.defaultInstance().constructType(type);
    }

    static IllegalArgumentException refusal(String where, Class<?> type, String problem, String cure) {
        return new IllegalArgumentException(
                where + " has the type " + type.getSimpleName() + ", " + problem + "; " + cure + ".");
    }

    static IllegalArgumentException abstractType(String where, Class<?> type) {
        return refusal(
                where,
                type,
                "which is abstract",
                "use a concrete class or a sealed type, or list its subtypes with @JsonTypeInfo(use = NAME) and @JsonSubTypes");
    }

    Use use() {
        return use;
    }

    /** See {@link TypeCodec#objectsWithin}. */
    Map<Class<?>, String> objects() {
        return Collections.unmodifiableMap(objects);
    }

    /** The codec of a whole value. A stored object is written as its fields here, and as a reference anywhere else. */
    ValueCodec root(JavaType type, String where) {
        return use == Use.STATE ? create(type, FieldFilter.NONE, where) : of(type, FieldFilter.NONE, where);
    }

    /** @param where the field that has this type, for messages */
    ValueCodec of(JavaType type, FieldFilter filter, String where) {
        if (type.isTypeOrSubTypeOf(PRObject.class)) {
            objects.putIfAbsent(type.getRawClass(), where);
            if (use == Use.STATE) {
                return new ReferenceCodec(type.getRawClass());
            }
        }
        if (type.isArrayType() || type.getRawClass().getName().startsWith("java.")) {
            // Only a user's class can hold itself.
            return create(type, filter, where);
        }
        Key key = new Key(type, filter);
        ValueCodec known = built.get(key);
        if (known != null) {
            return known;
        }
        Recursive pending = new Recursive();
        built.put(key, pending);
        ValueCodec codec = create(type, filter, where);
        pending.target = codec;
        built.put(key, codec);
        return codec;
    }

    /** Notes a class that a field of one of its supertypes can hold. */
    void noteSubtype(Class<?> subtype, String where) {
        if (PRObject.class.isAssignableFrom(subtype) && use != Use.STATE) {
            objects.putIfAbsent(subtype, where);
        }
    }

    private ValueCodec create(JavaType type, FieldFilter filter, String where) {
        Class<?> raw = type.getRawClass();
        ValueCodec scalar = Scalars.of(raw);
        if (scalar != null) {
            return scalar;
        } else if (raw.isArray()) {
            return new ArrayCodec(raw.getComponentType(), of(type.getContentType(), filter, where));
        } else if (OptionalCodec.applies(raw)) {
            return optional(type, filter, where);
        } else if (CollectionCodec.TYPES.containsKey(raw)) {
            return collection(type, filter, where);
        } else if (MapCodec.TYPES.containsKey(raw)) {
            return map(type, filter, where);
        } else if (type.isContainerType() && !raw.isAnnotationPresent(Encoded.class)) {
            throw refusal(
                    where,
                    raw,
                    "which would come back as a plain collection",
                    "declare a List, a Set, a Queue or a Map");
        } else if (raw.getName().startsWith("java.") && !raw.isEnum()) {
            throw refusal(
                    where,
                    raw,
                    "which does not say how to restore it",
                    "use a more specific type, or a class with its own Codec");
        }
        return new ClassCodecBuilder(this, filter, where).build(type);
    }

    private ValueCodec optional(JavaType type, FieldFilter filter, String where) {
        Class<?> raw = type.getRawClass();
        Class<?> number = OptionalCodec.NUMBERS.get(raw);
        JavaType content = number == null ? type.containedTypeOrUnknown(0) : resolve(number);
        if (OptionalCodec.applies(content.getRawClass())) {
            throw refusal(where, raw, "within which an empty value would be lost", "use one Optional, not two");
        }
        return new OptionalCodec(raw, of(content, filter, where), use);
    }

    private ValueCodec collection(JavaType type, FieldFilter filter, String where) {
        Class<?> raw = type.getRawClass();
        JavaType element = type.getContentType();
        if (use == Use.STATE
                && CollectionCodec.TYPES.get(raw) == ElementOrder.NATURAL
                && element.isTypeOrSubTypeOf(PRObject.class)) {
            throw refusal(
                    where, raw, "whose order would depend on other objects", "use a List, or a SortedMap by sort key");
        }
        return new CollectionCodec(raw, element.getRawClass(), of(element, filter, where), use);
    }

    private ValueCodec map(JavaType type, FieldFilter filter, String where) {
        Class<?> raw = type.getRawClass();
        Class<?> key = type.getKeyType().getRawClass();
        ElementOrder usual = MapCodec.TYPES.get(raw);
        if (use == Use.STATE && PRObject.class.isAssignableFrom(key)) {
            throw refusal(where, raw, "whose keys are other objects", "use a Ref as the key");
        } else if (usual == ElementOrder.NATURAL && !Comparable.class.isAssignableFrom(key)) {
            throw refusal(where, raw, "whose keys have no natural order", "make them Comparable, or declare a Map");
        } else if (usual == ElementOrder.UNORDERED
                && type.isTypeOrSubTypeOf(ConcurrentMap.class)
                && !HASHED_BY_VALUE.contains(key)) {
            throw refusal(where, raw, "whose order can differ between replicas with such keys", "declare a Map");
        } else if (use != Use.STATE && (!filter.notWritten().isEmpty() || filter.only() != null)) {
            throw refusal(where, raw, "whose entries an annotation would leave out", "remove them before it is sent");
        }
        if (use != Use.STATE && key.isEnum()) {
            JacksonRedactionCheck.checkClass(new ClassSchema(key, FieldFilter.NONE), type.getKeyType(), where);
        }
        EnumCodec constants = key.isEnum() ? new EnumCodec(key) : null;
        ValueCodec keys = constants == null ? of(type.getKeyType(), FieldFilter.NONE, where) : constants;
        MapCodec codec = new MapCodec(raw, key, KeyCodec.of(key, keys), of(type.getContentType(), filter, where), use);
        return constants != null && constants.needsJackson() ? new MigratingCodec(type, codec, true) : codec;
    }

    /** Stands for the codec of a type within that same type. It is complete before any value is encoded. */
    private static final class Recursive extends ValueCodec {
        private @Nullable ValueCodec target;

        @Override
        void write(@Nullable Object value, CborWriter out) {
            requireNonNull(target).write(value, out);
        }

        @Override
        void writeValue(Object value, CborWriter out) {
            requireNonNull(target).writeValue(value, out);
        }

        @Override
        @Nullable
        Object read(CborReader in) {
            return requireNonNull(target).read(in);
        }

        @Override
        @Nullable
        Object readValue(CborReader in) {
            return requireNonNull(target).readValue(in);
        }

        @Override
        WireType describe(TypeGraphBuilder graph) {
            return requireNonNull(target).describe(graph);
        }
    }
}
