package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Jackson annotations that apply to a class or to a member, nearest first. */
record Annotations(List<Annotation> all) {
    static final Annotations NONE = new Annotations(List.of());

    /** Those of the elements themselves, and those in bundles. */
    static Annotations of(List<? extends AnnotatedElement> elements) {
        Set<Annotation> found = new LinkedHashSet<>();
        elements.forEach(element -> collect(element, found));
        return new Annotations(found.stream()
                .filter(annotation -> annotation.annotationType() != JacksonAnnotationsInside.class)
                .filter(annotation -> annotation.annotationType().isAnnotationPresent(JacksonAnnotation.class))
                .toList());
    }

    static Annotations of(AnnotatedElement element) {
        return of(List.of(element));
    }

    /** Those of a class and of all its supertypes. */
    static Annotations inherited(Class<?> type) {
        return of(supertypes(type));
    }

    /** The class, then its interfaces, then its superclass and so on, without the JDK's. */
    static List<Class<?>> supertypes(@Nullable Class<?> type) {
        if (type == null || type.getName().startsWith("java.")) {
            return List.of();
        }
        Set<Class<?>> types = new LinkedHashSet<>(List.of(type));
        Stream.of(type.getInterfaces()).forEach(parent -> types.addAll(supertypes(parent)));
        types.addAll(supertypes(type.getSuperclass()));
        return List.copyOf(types);
    }

    /** The methods of a class and of its supertypes that have a Jackson annotation, in the same order on every JVM. */
    static List<Method> annotatedMethods(Class<?> type) {
        return supertypes(type).stream()
                .flatMap(owner -> Stream.of(owner.getDeclaredMethods()).sorted(Comparator.comparing(Method::toString)))
                .filter(method -> !method.isSynthetic() && !of(method).all().isEmpty())
                .toList();
    }

    <A extends Annotation> Optional<A> find(Class<A> type) {
        return all.stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    boolean has(Class<? extends Annotation> type) {
        return find(type).isPresent();
    }

    boolean areAllIn(Set<Class<?>> types) {
        return all.stream().allMatch(annotation -> types.contains(annotation.annotationType()));
    }

    boolean isIgnored() {
        return find(JsonIgnore.class).filter(JsonIgnore::value).isPresent();
    }

    boolean isValue() {
        return find(JsonValue.class).filter(JsonValue::value).isPresent();
    }

    boolean isCreator() {
        return find(JsonCreator.class)
                .filter(creator -> creator.mode() != JsonCreator.Mode.DISABLED)
                .isPresent();
    }

    /** The name that a {@link JsonProperty} gives. */
    Optional<String> name() {
        return all.stream()
                .filter(JsonProperty.class::isInstance)
                .map(annotation -> ((JsonProperty) annotation).value())
                .filter(name -> !name.isEmpty())
                .findFirst();
    }

    List<String> aliases() {
        return find(JsonAlias.class).map(alias -> List.of(alias.value())).orElse(List.of());
    }

    private static void collect(AnnotatedElement element, Set<Annotation> found) {
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            if (found.add(annotation)
                    && annotation.annotationType().isAnnotationPresent(JacksonAnnotationsInside.class)) {
                collect(annotation.annotationType(), found);
            }
        }
    }
}
