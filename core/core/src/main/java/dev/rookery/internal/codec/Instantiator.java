package dev.rookery.internal.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Makes instances of users' classes. */
public final class Instantiator {
    private Instantiator() {}

    /** An {@link IllegalArgumentException} says why the class has no usable constructor. */
    public static <T> Supplier<T> factory(Class<T> type) {
        String requirement =
                type.getName() + " must be a concrete class, static if nested, with a constructor without parameters.";
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new IllegalArgumentException(requirement);
        }
        Constructor<T> constructor;
        try {
            constructor = type.getDeclaredConstructor();
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(requirement, e);
        }
        constructor.setAccessible(true);
        return () -> {
            try {
                return constructor.newInstance();
            } catch (ReflectiveOperationException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw new IllegalStateException("The constructor of " + type.getName() + " failed: " + e.getCause(), e);
            }
        };
    }

    /** The class itself, or all that an abstract sealed type permits. */
    public static List<Class<?>> concrete(Class<?> type) {
        return type.isSealed() && Modifier.isAbstract(type.getModifiers())
                ? Arrays.stream(type.getPermittedSubclasses())
                        .flatMap(permitted -> concrete(permitted).stream())
                        .distinct()
                        .toList()
                : List.of(type);
    }
}
