package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.beans.ConstructorProperties;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The constructor or static method that makes the values of a class.
 *
 * @param names the field that each parameter stands for; empty if the only parameter is the whole value
 */
record ValueConstructor(Executable executable, List<String> names) {
    ValueConstructor {
        executable.trySetAccessible();
    }

    /** The one that names its parameters with annotations. */
    static Optional<ValueConstructor> annotated(Class<?> type) {
        return candidates(type)
                .filter(candidate -> candidate instanceof Constructor
                        || Annotations.of(candidate).isCreator())
                .flatMap(candidate -> namesOf(candidate).map(names -> new ValueConstructor(candidate, names)).stream())
                .findFirst();
    }

    /** A record's canonical constructor, or a class's constructor without parameters. */
    static Optional<ValueConstructor> plain(Class<?> type) {
        List<RecordComponent> components = type.isRecord() ? List.of(type.getRecordComponents()) : List.of();
        try {
            return Optional.of(new ValueConstructor(
                    type.getDeclaredConstructor(
                            components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new)),
                    components.stream().map(RecordComponent::getName).toList()));
        } catch (NoSuchMethodException e) {
            return Optional.empty();
        }
    }

    /** The one that takes what the class's {@link JsonValue} gives. */
    static Optional<ValueConstructor> fromValue(Class<?> type, Class<?> value) {
        return candidates(type)
                .filter(candidate -> candidate.getParameterCount() == 1
                        && boxed(candidate.getParameterTypes()[0]).isAssignableFrom(boxed(value)))
                .filter(candidate -> Annotations.of(candidate).isCreator()
                        || (!type.isEnum()
                                && (candidate instanceof Constructor
                                        || Set.of("valueOf", "fromString").contains(candidate.getName()))))
                .map(candidate -> new ValueConstructor(candidate, List.of()))
                .findFirst();
    }

    /**
     * Constructors and static factories, in the same order on every JVM, with those marked {@link JsonCreator} first.
     */
    static Stream<Executable> candidates(Class<?> type) {
        Stream<Method> factories = Stream.of(type.getDeclaredMethods())
                .filter(method ->
                        Modifier.isStatic(method.getModifiers()) && type.isAssignableFrom(method.getReturnType()));
        return Stream.<Executable>concat(Stream.of(type.getDeclaredConstructors()), factories)
                .filter(candidate -> !candidate.isSynthetic())
                .sorted(Comparator.comparing((Executable candidate) ->
                                !Annotations.of(candidate).isCreator())
                        .thenComparing(Executable::toString));
    }

    @Nullable
    Object create(@Nullable Object[] arguments) {
        try {
            return executable instanceof Constructor<?> constructor
                    ? constructor.newInstance(arguments)
                    : ((Method) executable).invoke(null, arguments);
        } catch (ReflectiveOperationException e) {
            throw ValueException.thrownBy(
                    "the constructor of " + executable.getDeclaringClass().getSimpleName(), e);
        }
    }

    private static Optional<List<String>> namesOf(Executable candidate) {
        Optional<JsonCreator.Mode> mode =
                Annotations.of(candidate).find(JsonCreator.class).map(JsonCreator::mode);
        if (mode.filter(Set.of(JsonCreator.Mode.DISABLED, JsonCreator.Mode.DELEGATING)::contains)
                .isPresent()) {
            return Optional.empty();
        }
        ConstructorProperties listed = candidate.getAnnotation(ConstructorProperties.class);
        List<String> names = new ArrayList<>();
        for (Parameter parameter : candidate.getParameters()) {
            Optional<String> name = Annotations.of(parameter).name();
            if (name.isEmpty() && (listed == null || listed.value().length <= names.size())) {
                return Optional.empty();
            }
            names.add(name.orElseGet(() -> requireNonNull(listed).value()[names.size()]));
        }
        return names.isEmpty() && mode.isEmpty() ? Optional.empty() : Optional.of(names);
    }

    private static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }
}
