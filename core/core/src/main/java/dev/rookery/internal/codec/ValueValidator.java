package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a value that would decode to something else, although its declared type has passed {@link TypeValidator}. It
 * checks only the parts of a type where that can happen. Each refusal says how to fix the value. Thread-safe.
 */
final class ValueValidator {
    private interface Rule {
        void check(@Nullable Object value, String where, Walk walk);
    }

    private record Part(AnnotatedField field, String where, Rule rule) {}

    private static final Rule NONE = (value, where, walk) -> {};
    static final Set<Class<?>> OPTIONAL_NUMBERS = Set.of(OptionalInt.class, OptionalLong.class, OptionalDouble.class);
    private static final Set<Class<?>> MUTABLE = Set.of(
            ArrayList.class,
            LinkedList.class,
            ArrayDeque.class,
            TreeSet.class,
            LinkedHashSet.class,
            TreeMap.class,
            LinkedHashMap.class,
            EnumMap.class);

    private final boolean isState;
    private final Map<JavaType, Rule> beans = new HashMap<>();
    private final String name;
    private final Rule root;

    ValueValidator(JavaType type, TypeValidator.Use use) {
        isState = use == TypeValidator.Use.STATE;
        name = type.getRawClass().getSimpleName();
        boolean codecTakesSubclasses = type.isAbstract() && type.getRawClass().isAnnotationPresent(Encoded.class);
        root = codecTakesSubclasses ? NONE : isState ? bean(type) : rule(type);
    }

    /** Only for a value that has been encoded, and so is neither cyclic nor too deep. */
    void check(@Nullable Object value) {
        if (root != NONE) {
            root.check(value, name, new Walk(value));
        }
    }

    private Rule rule(JavaType type) {
        Class<?> raw = type.getRawClass();
        if (OPTIONAL_NUMBERS.contains(raw)) {
            return holder(NONE);
        }
        if (TypeValidator.isValue(raw) || (isState && PRObject.class.isAssignableFrom(raw))) {
            return NONE;
        }
        if (raw.isAnnotationPresent(Encoded.class) || !(type.isContainerType() || type.isReferenceType())) {
            return bean(type);
        }
        Rule content = rule(type.getContentType());
        if (type.isReferenceType()) {
            return holder(content);
        }
        return type.isArrayType() && content == NONE ? NONE : container(content);
    }

    private Rule holder(Rule content) {
        return (value, where, walk) -> {
            if (value == null && isState) {
                throw refusal(where, "null, which would come back as an empty value", "store an empty one");
            } else if (value instanceof Optional<?> optional && optional.isPresent()) {
                content.check(optional.get(), where, walk);
            } else if (value instanceof AtomicReference<?> reference) {
                content.check(reference.get(), where, walk);
            }
        };
    }

    private Rule container(Rule content) {
        return (value, where, walk) -> {
            if (value == null) {
                return;
            }
            checkOrder(value, where);
            if (isState && !value.getClass().isArray()) {
                checkKind(value, where, walk);
            }
            if (content != NONE) {
                Collection<?> items = value instanceof Object[] array
                        ? Arrays.asList(array)
                        : value instanceof Map<?, ?> map ? map.values() : (Collection<?>) value;
                items.forEach(item -> content.check(item, where, walk));
            }
        };
    }

    private Rule bean(JavaType type) {
        Rule known = beans.get(type);
        if (known != null) {
            return known;
        }
        Class<?> raw = type.getRawClass();
        List<Part> parts = new ArrayList<>();
        Map<Class<?>, Rule> subtypes = new HashMap<>();
        List<BeanPropertyDefinition> fields = raw.isAnnotationPresent(Encoded.class)
                ? List.of()
                : Cbor.MAPPER.getSerializationConfig().introspect(type).findProperties().stream()
                        .filter(BeanPropertyDefinition::hasField)
                        .toList();
        boolean mutable = isState
                && fields.stream()
                        .anyMatch(field -> !Modifier.isFinal(field.getField().getModifiers()));
        Rule rule = (value, where, walk) -> {
            if (value == null) {
                return;
            }
            if (value.getClass() != raw) {
                subtypes.getOrDefault(value.getClass(), unlisted(raw)).check(value, where, walk);
                return;
            }
            if (mutable) {
                walk.requireUnshared(value, where);
            }
            for (Part part : parts) {
                part.rule().check(part.field().getValue(value), part.where(), walk);
            }
        };
        // Register the rule before visiting the fields, since the type may be recursive.
        beans.put(type, rule);
        for (BeanPropertyDefinition property : fields) {
            AnnotatedField field = property.getField();
            Rule part = rule(field.getType());
            if (part != NONE) {
                field.fixAccess(true);
                parts.add(new Part(field, raw.getSimpleName() + "." + field.getName(), part));
            }
        }
        Stream.concat(listedSubtypes(raw), SealedTypes.subtypes(raw).stream())
                .forEach(subtype -> subtypes.put(subtype, rule(Cbor.MAPPER.constructType(subtype))));
        return parts.isEmpty() && !mutable && type.isFinal() ? NONE : rule;
    }

    private static Stream<Class<?>> listedSubtypes(Class<?> type) {
        return Stream.ofNullable(type.getAnnotation(JsonSubTypes.class))
                .flatMap(listed -> Arrays.stream(listed.value()))
                .<Class<?>>map(JsonSubTypes.Type::value)
                .filter(subtype -> subtype != type && type.isAssignableFrom(subtype))
                .flatMap(subtype -> Stream.concat(Stream.of(subtype), listedSubtypes(subtype)));
    }

    private static Rule unlisted(Class<?> declared) {
        return (value, where, walk) -> {
            throw refusal(
                    where,
                    "a subclass of " + declared.getSimpleName() + ", which would not come back as itself",
                    "declare that class, or list the subtypes with @JsonTypeInfo(use = NAME) and @JsonSubTypes");
        };
    }

    @SuppressWarnings("ReferenceEquality") // The natural order is a singleton.
    private static void checkOrder(Object container, String where) {
        Comparator<?> order = container instanceof SortedMap<?, ?> map
                ? map.comparator()
                : container instanceof SortedSet<?> set ? set.comparator() : null;
        if (order != null && order != Comparator.naturalOrder()) {
            throw refusal(
                    where,
                    "a collection with a comparator, which would be lost",
                    "use elements whose natural order is the one you need, or a List or LinkedHashMap");
        }
    }

    private static void checkKind(Object container, String where, Walk walk) {
        Class<?> kind = container.getClass();
        if (MUTABLE.contains(kind) || container instanceof EnumSet) {
            walk.requireUnshared(container, where);
        } else if (!ImmutableCollectionsModule.includes(kind)) {
            throw refusal(
                    where,
                    "a " + kind.getName() + ", which would come back as a plain collection",
                    "copy it into an ArrayList, ArrayDeque, TreeSet, TreeMap, LinkedHashSet or LinkedHashMap");
        }
        if (container instanceof LinkedHashMap<?, ?> map && isAccessOrdered(map)) {
            throw refusal(
                    where,
                    "a LinkedHashMap in access order, which would come back in insertion order",
                    "use insertion order, and remove and put an entry to move it to the end");
        }
    }

    /** The map does not expose its ordering mode, so this probes a clone. */
    @SuppressWarnings({"unchecked", "NonApiType"}) // The clone is emptied first.
    private static boolean isAccessOrdered(LinkedHashMap<?, ?> map) {
        Map<Boolean, Boolean> probe = (Map<Boolean, Boolean>) map.clone();
        probe.clear();
        probe.put(false, false);
        probe.put(true, true);
        probe.put(false, false);
        return probe.keySet().iterator().next();
    }

    private static IllegalArgumentException refusal(String where, String what, String fix) {
        return new IllegalArgumentException(where + " holds " + what + "; " + fix + ".");
    }

    /** The mutable values seen so far. A flat object never needs the set. */
    private static final class Walk {
        private final @Nullable Object root;
        private @Nullable Set<Object> seen;

        Walk(@Nullable Object root) {
            this.root = root;
        }

        @SuppressWarnings("ReferenceEquality")
        void requireUnshared(Object value, String where) {
            if (value == root) {
                return;
            }
            if (seen == null) {
                seen = Collections.newSetFromMap(new IdentityHashMap<>(4));
            }
            if (!seen.add(value)) {
                throw refusal(
                        where,
                        "a mutable value that the object holds twice, which would come back as two",
                        "copy it, or hold it once");
            }
        }
    }
}
