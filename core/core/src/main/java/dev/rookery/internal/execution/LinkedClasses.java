package dev.rookery.internal.execution;

import dev.rookery.LocalMethodCall;
import dev.rookery.PRObject;
import dev.rookery.ReadOnly;
import dev.rookery.StateMachine;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.store.Timer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the stored classes that are linked: classes that hold plain references, can be the target of one, or have a
 * {@link ReadOnly} or {@link LocalMethodCall} method. The answer follows from the declarations alone, so woven and
 * unwoven replicas never behave differently.
 */
final class LinkedClasses {
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = classHierarchy(type)
                    .flatMap(declarer -> Arrays.stream(declarer.getDeclaredFields()))
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .toList();
            fields.forEach(field -> field.setAccessible(true));
            return fields;
        }
    };

    private LinkedClasses() {}

    /** The service's linked classes. An {@link IllegalArgumentException} says why one of them is not allowed. */
    static Set<Class<?>> of(
            Class<?> service, Collection<TypeRegistry.StoredType> stored, Collection<TypeCodec> messages) {
        Map<Class<?>, String> reasons = new LinkedHashMap<>();
        for (TypeRegistry.StoredType holder : stored) {
            if (hasMarkedMethod(holder.type())) {
                reasons.putIfAbsent(holder.type(), "it has a @ReadOnly or @LocalMethodCall method");
            }
            holder.codec().objectsWithin().forEach((declared, field) -> {
                String reason = field + " is a plain reference";
                reasons.putIfAbsent(holder.type(), reason);
                targets(declared, field, stored).forEach(target -> reasons.putIfAbsent(target, reason));
            });
        }
        reasons.forEach((linked, reason) -> {
            messages.forEach(message -> refuseWithin(message, linked));
            if (Cloneable.class.isAssignableFrom(linked)) {
                // A clone would share the original's key and name, and lack the fields that were not yet fetched.
                throw new IllegalArgumentException(
                        linked.getName() + " cannot be Cloneable, because " + reason + "; copy it with a constructor.");
            }
            requireWoven(linked, reason);
            requireWoven(service, "it stores " + linked.getSimpleName() + ", which is");
        });
        return Set.copyOf(reasons.keySet());
    }

    /** Every instance field that the user has declared. */
    static List<Field> fields(Class<?> type) {
        return FIELDS.get(type);
    }

    private static List<Class<?>> targets(Class<?> declared, String field, Collection<TypeRegistry.StoredType> stored) {
        List<Class<?>> targets = stored.stream()
                .<Class<?>>map(TypeRegistry.StoredType::type)
                .filter(type -> type != Timer.class && type != ChunkedObject.class && declared.isAssignableFrom(type))
                .toList();
        if (targets.isEmpty()) {
            throw new IllegalArgumentException(field + " refers to " + declared.getSimpleName()
                    + ", which the service does not store; declare it, or its subclasses, with stores(...).");
        }
        return targets;
    }

    private static void refuseWithin(TypeCodec message, Class<?> linked) {
        message.objectsWithin().forEach((declared, where) -> {
            if (declared.isAssignableFrom(linked)) {
                throw new IllegalArgumentException(where + " has the type " + declared.getSimpleName()
                        + ", whose objects exist only within a handler; send a Ref, or a record of the values.");
            }
        });
    }

    private static void requireWoven(Class<?> type, String reason) {
        classHierarchy(type)
                .filter(part -> !part.isAnnotationPresent(Woven.class))
                .findFirst()
                .ifPresent(part -> {
                    throw new IllegalArgumentException(part.getName() + " must be woven, because " + reason
                            + ". Add the dependency dev.rookery:rookery-weaving, and either build with"
                            + " aspectj-maven-plugin or start Java with -javaagent:aspectjweaver.jar."
                            + " A Ref in place of a plain reference needs no weaving.");
                });
    }

    private static boolean hasMarkedMethod(Class<?> type) {
        return classHierarchy(type)
                .flatMap(declarer -> Arrays.stream(declarer.getDeclaredMethods()))
                .anyMatch(method -> method.isAnnotationPresent(ReadOnly.class)
                        || method.isAnnotationPresent(LocalMethodCall.class));
    }

    private static Stream<Class<?>> classHierarchy(Class<?> type) {
        return Stream.iterate(type, part -> part != PRObject.class && part != StateMachine.class, Class::getSuperclass);
    }
}
