package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.rookery.PRObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A field of a user's class, and what its annotations say.
 *
 * @param name the name in the encoding
 * @param annotations those of the field, of its accessors, and of its parameter in a record's constructor
 * @param isWritten whether a command, result or event has the field; a stored object has all fields
 * @param isRead whether the receiver of such a message sets the field
 */
record FieldSchema(Field field, String name, Annotations annotations, boolean isWritten, boolean isRead) {
    /** The fields that are neither static nor transient, or that are transient and marked {@link JsonProperty}. */
    static List<FieldSchema> of(Class<?> type, FieldFilter filter) {
        List<Method> methods = Annotations.annotatedMethods(type);
        return instanceFields(type).stream()
                .filter(field -> !Modifier.isTransient(field.getModifiers())
                        || Annotations.of(field).has(JsonProperty.class))
                .map(field -> of(type, field, methods, filter))
                .toList();
    }

    static List<Field> instanceFields(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .takeWhile(owner -> owner != PRObject.class)
                .flatMap(owner -> Stream.of(owner.getDeclaredFields()).sorted(Comparator.comparing(Field::getName)))
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .toList();
    }

    /** Whether Jackson takes the method for a getter or a setter of this field. */
    static boolean isAccessor(Method method, Field field) {
        String name = method.getName();
        String rest = name.replaceFirst(method.getParameterCount() == 0 ? "^(get|is)" : "^set", "");
        int capitals = (int) rest.chars().takeWhile(Character::isUpperCase).count();
        String property = rest.substring(0, capitals).toLowerCase(Locale.ROOT) + rest.substring(capitals);
        return !Modifier.isStatic(method.getModifiers())
                && method.getParameterCount() <= 1
                && (field.getName().equals(name) || field.getName().equals(property));
    }

    /** Whether an annotation of the class means this field by that name. */
    boolean isCalled(String other, Class<?> owner) {
        // A naming strategy changes only capitals and separators.
        return name.equals(other)
                || (Annotations.inherited(owner).has(JsonNaming.class)
                        && name.equalsIgnoreCase(other.replaceAll("[-_.]", "")));
    }

    private static FieldSchema of(Class<?> type, Field field, List<Method> methods, FieldFilter filter) {
        List<Method> accessors =
                methods.stream().filter(method -> isAccessor(method, field)).toList();
        List<AnnotatedElement> elements = new ArrayList<>(accessors);
        elements.add(field);
        if (type.isRecord()) {
            ValueConstructor canonical = ValueConstructor.plain(type).orElseThrow();
            elements.add(
                    canonical.executable().getParameters()[canonical.names().indexOf(field.getName())]);
        }
        Annotations annotations = Annotations.of(elements);
        FieldSchema named = new FieldSchema(field, annotations.name().orElse(field.getName()), annotations, true, true);
        boolean hasMarkedGetter = !type.isRecord()
                && accessors.stream()
                        .anyMatch(method -> method.getParameterCount() == 0 && isMarked(Annotations.of(method)));
        // An ignored getter hides the field too, unless another annotation names the field or a setter.
        boolean isIgnored = (annotations.isIgnored() && (type.isRecord() || !isMarked(annotations)))
                || Annotations.inherited(field.getType())
                        .find(JsonIgnoreType.class)
                        .filter(JsonIgnoreType::value)
                        .isPresent();
        boolean isHidden = Annotations.of(field).isIgnored() || !(isMarked(annotations) || isDetected(type, field));
        JsonProperty.Access access =
                annotations.find(JsonProperty.class).map(JsonProperty::access).orElse(JsonProperty.Access.AUTO);
        Predicate<String> isName = name -> named.isCalled(name, type);
        return new FieldSchema(
                field,
                named.name(),
                annotations,
                !isIgnored
                        && (!isHidden || hasMarkedGetter)
                        && access != JsonProperty.Access.WRITE_ONLY
                        && filter.writes(isName),
                !isIgnored && access != JsonProperty.Access.READ_ONLY && filter.reads(isName));
    }

    static boolean isMarked(Annotations annotations) {
        return annotations.has(JsonProperty.class)
                || annotations.has(JsonGetter.class)
                || annotations.has(JsonSetter.class);
    }

    /** Whether {@link JsonAutoDetect} lets Jackson see the field or a getter of it. */
    private static boolean isDetected(Class<?> type, Field field) {
        return Annotations.inherited(type)
                .find(JsonAutoDetect.class)
                .map(detect -> detect.fieldVisibility() == JsonAutoDetect.Visibility.DEFAULT
                        || detect.fieldVisibility().isVisible(field)
                        || Annotations.supertypes(type).stream()
                                .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
                                .filter(method -> method.getParameterCount() == 0 && isAccessor(method, field))
                                .anyMatch(getter -> detect.getterVisibility().isVisible(getter)
                                        || detect.isGetterVisibility().isVisible(getter)))
                .orElse(true);
    }
}
