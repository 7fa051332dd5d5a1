package dev.rookery.internal.codehash;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the classes of the objects that a service holds: an implementation that was passed to its constructor is named
 * in none of its class files.
 *
 * <p>All replicas must find the same classes. So the walk leaves out what is likely to change while a process runs:
 * static and transient fields, and in a library's objects the concurrent collections and the fields that are not final.
 */
final class ReachableClassFinder {
    private static final int MAX_DEPTH = 7;

    /** A depth with more objects is left out whole, since their order may differ between replicas. */
    private static final int MAX_OBJECTS_AT_ONE_DEPTH = 10_000;

    /** A larger collection is data. */
    private static final int MAX_ELEMENTS = 256;

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            try {
                for (Field field : type.getDeclaredFields()) {
                    if (!Modifier.isTransient(field.getModifiers()) && field.trySetAccessible()) {
                        fields.add(field);
                    }
                }
            } catch (LinkageError aFieldsClassIsMissing) {
                return List.of();
            }
            return List.copyOf(fields);
        }
    };

    private final CodeScope scope;
    private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Class<?>> classes = new HashSet<>();

    /** @param roots objects, and classes that stand for themselves */
    ReachableClassFinder(CodeScope scope, Collection<?> roots) {
        this.scope = scope;
        List<@Nullable Object> level = new ArrayList<>(roots);
        for (int depth = 0; depth < MAX_DEPTH && level.size() <= MAX_OBJECTS_AT_ONE_DEPTH; depth++) {
            List<@Nullable Object> next = new ArrayList<>();
            for (Object object : level) {
                if (object != null && visited.add(object)) {
                    visit(object, next);
                }
            }
            level = next;
        }
    }

    /** The class whose file has a lambda's code, or else the class itself. */
    static Class<?> definer(Class<?> type) {
        int lambda = type.isHidden() ? type.getName().indexOf("$$Lambda") : -1;
        try {
            return lambda < 0 ? type : Class.forName(type.getName().substring(0, lambda), false, type.getClassLoader());
        } catch (ClassNotFoundException e) {
            return type.getNestHost();
        }
    }

    Set<Class<?>> classes() {
        return classes;
    }

    /** The fields that the class declares, other than the transient ones and those that cannot be read. */
    static List<Field> fieldsOf(Class<?> type) {
        return FIELDS.get(type);
    }

    private void visit(Object object, List<@Nullable Object> next) {
        Class<?> type = object.getClass();

        if (object instanceof Class<?> named) {
            add(named);
        } else if (Proxy.isProxyClass(type)) {
            Collections.addAll(next, type.getInterfaces());
            next.add(Proxy.getInvocationHandler(object));
        } else if (type.isHidden()) {
            // The library wraps handlers in lambdas of its own, so those are followed too.
            add(definer(type));
            addFields(type, object, next);
        } else if (type.isArray() || type.getPackageName().equals("java.util")) {
            addElements(object, next);
        } else {
            // A generated subclass has no class file that would lead to its superclass.
            for (Class<?> part = type; part != null; part = part.getSuperclass()) {
                if (add(part)) {
                    addFields(part, object, next);
                }
            }
        }
    }

    private boolean add(Class<?> type) {
        boolean covered = scope.covers(type);
        if (covered) {
            classes.add(type);
        }
        return covered;
    }

    private void addFields(Class<?> declarer, Object object, List<@Nullable Object> next) {
        boolean isOwn = scope.isOwn(declarer);
        for (Field field : FIELDS.get(declarer)) {
            if (!Modifier.isStatic(field.getModifiers()) && (isOwn || Modifier.isFinal(field.getModifiers()))) {
                Object value = read(field, object);

                if (isOwn && value != null && value.getClass().getPackageName().equals("java.util.concurrent")) {
                    addElements(value, next);
                } else if (!field.getType().isPrimitive()) {
                    next.add(value);
                }
            }
        }
    }

    private static void addElements(Object container, List<@Nullable Object> next) {
        try {
            if (container instanceof Object[] array && array.length <= MAX_ELEMENTS) {
                next.addAll(Arrays.asList(array));
            } else if (container instanceof Collection<?> collection && collection.size() <= MAX_ELEMENTS) {
                next.addAll(collection);
            } else if (container instanceof Map<?, ?> map && map.size() <= MAX_ELEMENTS) {
                next.addAll(map.keySet());
                next.addAll(map.values());
            } else if (container instanceof Optional<?> optional) {
                optional.ifPresent(next::add);
            }
        } catch (ConcurrentModificationException | IndexOutOfBoundsException changesMeanwhile) {
            // A collection that another thread changes is state, and no part of the service's code.
        }
    }

    static @Nullable Object read(Field field, @Nullable Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field " + field + " was made accessible.", e);
        }
    }
}
