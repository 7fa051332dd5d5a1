package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The classes that a field of a sealed type or of a type with {@link JsonTypeInfo} can hold, and how the bytes name
 * them.
 *
 * @param names for each concrete class, the name that is written, and then other names that are read
 * @param key the key of the name's entry, for {@link Style#ENTRY}
 * @param fallback the class of a value whose name is missing or unknown
 * @param needsJackson see {@link ClassSchema#needsJackson}
 */
record Subtypes(
        Map<Class<?>, List<String>> names,
        Style style,
        String key,
        @Nullable Class<?> fallback,
        boolean needsJackson) {
    enum Style {
        /** A map from the name to the value. */
        MAP,
        /** An array of the name and the value. */
        ARRAY,
        /** The first entry of the value's own map. A value that is no map of fields has the style {@link #ARRAY}. */
        ENTRY
    }

    /** Null if the bytes of this declared type name no class. An {@link IllegalArgumentException} refuses the type. */
    static @Nullable Subtypes of(Class<?> type, String where) {
        Annotations annotations = Annotations.inherited(type);
        JsonTypeInfo info = annotations.find(JsonTypeInfo.class).orElse(null);
        refuseClassNames(info, where, type);
        if (info == null && Annotations.of(type).has(JsonSubTypes.class)) {
            throw CodecBuilder.refusal(
                    where, type, "whose subtypes would not be told apart", "add @JsonTypeInfo(use = NAME)");
        }
        if (info == null) {
            return isSealed(type) ? ofSealed(type, where) : null;
        }
        return info.use() == JsonTypeInfo.Id.NONE ? null : ofAnnotated(type, info, where);
    }

    /** Whether the type's values are named by their wire names. */
    static boolean isSealed(Class<?> type) {
        return type.isSealed()
                && Modifier.isAbstract(type.getModifiers())
                && !type.isEnum()
                && !type.getName().startsWith("java.")
                && !PRObject.class.isAssignableFrom(type)
                && !type.isAnnotationPresent(Encoded.class)
                && !Annotations.inherited(type).has(JsonTypeInfo.class);
    }

    static void refuseClassNames(@Nullable JsonTypeInfo info, String where, Class<?> type) {
        if (info != null && (info.use() == JsonTypeInfo.Id.CLASS || info.use() == JsonTypeInfo.Id.MINIMAL_CLASS)) {
            throw CodecBuilder.refusal(
                    where, type, "which lets its bytes name any class", "use @JsonTypeInfo(use = NAME)");
        }
    }

    private static Subtypes ofSealed(Class<?> type, String where) {
        Map<Class<?>, List<String>> names = new LinkedHashMap<>();
        for (Class<?> subtype : Instantiator.concrete(type)) {
            String name = TypeCodec.nameOf(subtype);
            if (!isConcrete(subtype) || PRObject.class.isAssignableFrom(subtype)) {
                throw CodecBuilder.refusal(where, type, "which permits " + name, "permit only concrete values");
            }
            names.put(subtype, List.of(name));
        }
        refuseEqualNames(names, where, type, "give one a @WireName");
        return new Subtypes(names, Style.MAP, "", null, false);
    }

    private static Subtypes ofAnnotated(Class<?> type, JsonTypeInfo info, String where) {
        Map<Class<?>, List<String>> listed = new LinkedHashMap<>();
        list(type, listed);
        Class<?> fallback =
                type.isAssignableFrom(info.defaultImpl()) && isConcrete(info.defaultImpl()) ? info.defaultImpl() : null;
        if (fallback != null) {
            list(fallback, listed);
        }
        Map<Class<?>, List<String>> names = new LinkedHashMap<>();
        listed.forEach((subtype, given) -> {
            if (type.isAssignableFrom(subtype) && isConcrete(subtype)) {
                names.put(
                        subtype,
                        Stream.concat(given.stream(), ownNames(subtype, info)).toList());
            }
        });
        if (names.isEmpty()) {
            throw CodecBuilder.abstractType(where, type);
        }
        refuseEqualNames(names, where, type, "give one a @JsonTypeName");
        boolean isNamed = info.use() == JsonTypeInfo.Id.NAME || info.use() == JsonTypeInfo.Id.SIMPLE_NAME;
        Style style = switch (info.include()) {
            case WRAPPER_ARRAY -> Style.ARRAY;
            // On a class, EXTERNAL_PROPERTY means PROPERTY.
            case PROPERTY, EXTERNAL_PROPERTY -> Style.ENTRY;
            default -> Style.MAP;
        };
        boolean needsJackson =
                !isNamed || info.visible() || (style == Style.MAP && info.include() != JsonTypeInfo.As.WRAPPER_OBJECT);
        String key = info.property().isEmpty() ? "@type" : info.property();
        return new Subtypes(names, needsJackson ? Style.MAP : style, key, fallback, needsJackson);
    }

    /**
     * Adds a class and all that its {@link JsonSubTypes} or those of its supertypes list, with the names given there.
     */
    private static void list(Class<?> type, Map<Class<?>, List<String>> listed) {
        if (listed.putIfAbsent(type, new ArrayList<>()) != null) {
            return;
        }
        for (Annotation annotation : Annotations.inherited(type).all()) {
            for (JsonSubTypes.Type subtype :
                    annotation instanceof JsonSubTypes all ? all.value() : new JsonSubTypes.Type[0]) {
                list(subtype.value(), listed);
                Stream.concat(Stream.of(subtype.name()), Stream.of(subtype.names()))
                        .filter(name -> !name.isEmpty())
                        .forEach(requireNonNull(listed.get(subtype.value()))::add);
            }
        }
    }

    private static Stream<String> ownNames(Class<?> type, JsonTypeInfo info) {
        String unqualified =
                type.getName().replaceFirst(info.use() == JsonTypeInfo.Id.SIMPLE_NAME ? ".*[.$]" : ".*\\.", "");
        Stream<String> given = Annotations.inherited(type).find(JsonTypeName.class).map(JsonTypeName::value).stream();
        return Stream.concat(given.filter(name -> !name.isEmpty()), Stream.of(unqualified));
    }

    private static boolean isConcrete(Class<?> type) {
        return type.isEnum() || !Modifier.isAbstract(type.getModifiers());
    }

    private static void refuseEqualNames(Map<Class<?>, List<String>> names, String where, Class<?> type, String cure) {
        Set<String> written = new HashSet<>();
        for (List<String> ofClass : names.values()) {
            if (!written.add(ofClass.get(0))) {
                throw CodecBuilder.refusal(where, type, "which permits two classes named " + ofClass.get(0), cure);
            }
        }
    }
}
