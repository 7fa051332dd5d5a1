package dev.rookery.internal.codehash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.math.MathContext;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the values that a service holds when its replica starts: those of its fields, of the objects in them, of what
 * its handlers have captured, and of these classes' static final fields.
 *
 * <p>Equal settings should give equal hashes in all processes. So the walk leaves out what is likely to be a process's
 * own state: transient and volatile fields, concurrent collections, paths, a library's objects other than values, and
 * fields that hold {@link ProcessSpecificValues}. It reads the static fields of no other class, since that would run the class's
 * initializer ahead of its time.
 */
final class SettingsHash {
    private static final int MAX_DEPTH = 10;

    /** A walk that meets more objects is repeated with less depth, so that the hash depends on no set's order. */
    private static final int MAX_VISITS = 200_000;

    /** With the numbers and the classes of {@code java.time}, these are the JDK's classes whose text is their value. */
    private static final Set<Class<?>> SCALARS = Set.of(
            String.class,
            BitSet.class,
            Boolean.class,
            Character.class,
            Currency.class,
            Locale.class,
            MathContext.class,
            OptionalDouble.class,
            OptionalInt.class,
            OptionalLong.class,
            Pattern.class,
            URI.class,
            UUID.class);

    private final CodeScope scope;

    /** The roots, and the objects through which the walk has reached the present one. */
    private final Set<Object> enclosing = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Set<Class<?>> classes = new HashSet<>();
    private final Map<String, Long> byName = new HashMap<>();
    private int visits;

    private SettingsHash(CodeScope scope) {
        this.scope = scope;
    }

    /**
     * @param roots objects, and classes that stand for their static fields, in an order that all processes share
     * @param byName gets a hash for each field of the service's own classes
     */
    static long of(CodeScope scope, List<?> roots, Map<String, Long> byName) {
        for (int depth = MAX_DEPTH; ; depth--) {
            SettingsHash walk = new SettingsHash(scope);
            long hash = walk.ofRoots(roots, depth);
            if (walk.visits <= MAX_VISITS || depth == 1) {
                byName.putAll(walk.byName);
                return hash;
            }
        }
    }

    static long ofText(String text) {
        return Hashes.of(1, ByteSlice.of(text.getBytes(UTF_8)));
    }

    private long ofRoots(List<?> roots, int depth) {
        enclosing.addAll(roots);
        long hash = 0;
        for (Object root : roots) {
            if (root instanceof Class<?> declared) {
                classes.add(declared);
            } else {
                hash = Hashes.of(hash, ofContent(root, depth));
            }
        }
        for (Class<?> type : List.copyOf(classes)) {
            if (scope.covers(type) && scope.isOwn(type)) {
                hash += ofFields(type, null, depth);
            }
        }
        return hash;
    }

    @SuppressWarnings("JavaUtilDate") // The service has chosen the class.
    private long ofValue(@Nullable Object value, int depth) {
        if (++visits > MAX_VISITS || value == null) {
            return 0;
        } else if (isScalar(value)) {
            return ofText(value.toString());
        } else if (value instanceof Date date) {
            // A date's text depends on the node's time zone.
            return Hashes.of(1, date.getTime());
        }
        long name = value instanceof Enum<?> constant ? ofText(constant.name()) : 0;
        if (depth == 0 || !enclosing.add(value)) {
            return name;
        }
        long content = ofContent(value, depth);
        enclosing.remove(value);
        return name + content;
    }

    private long ofContent(Object object, int depth) {
        Class<?> type = object.getClass();
        if (object instanceof Class<?> named) {
            return named.isHidden() ? 0 : ofText(named.getName());
        } else if (Proxy.isProxyClass(type)) {
            return ofValue(Proxy.getInvocationHandler(object), depth - 1);
        } else if (type.isHidden()) {
            classes.add(ReachableClassFinder.definer(type));
            return ofFields(type, object, depth);
        } else if (type.isArray() || type.getPackageName().equals("java.util")) {
            return ofElements(object, depth);
        }
        boolean isCollection = isPlainCollection(object);
        long hash = isCollection ? ofElements(object, depth) : 0;
        for (Class<?> part = type; part != null; part = part.getSuperclass()) {
            if (scope.covers(part) && (scope.isOwn(part) || (!isCollection && isValue(type)))) {
                classes.add(part);
                hash += Hashes.of(ofText(part.getName()), ofFields(part, object, depth));
            }
        }
        return hash;
    }

    /** @param owner null for the static fields */
    private long ofFields(Class<?> declarer, @Nullable Object owner, int depth) {
        long sum = 0;
        for (Field field : ReachableClassFinder.fieldsOf(declarer)) {
            int modifiers = field.getModifiers();
            boolean counts = Modifier.isFinal(modifiers)
                    || (owner != null && scope.isOwn(declarer) && !Modifier.isVolatile(modifiers));
            if (counts && (Modifier.isStatic(modifiers) ? owner == null && !field.isSynthetic() : owner != null)) {
                String name = declarer.isHidden() ? field.getName() : declarer.getName() + "." + field.getName();
                Object value = ReachableClassFinder.read(field, owner);
                long hash =
                        Hashes.of(ofText(name), ProcessSpecificValues.includes(value) ? 0 : ofValue(value, depth - 1));
                noteByName(field, hash);
                sum += hash;
            }
        }
        return sum;
    }

    private void noteByName(Field field, long hash) {
        Class<?> declarer = field.getDeclaringClass();
        Class<?> definer = ReachableClassFinder.definer(declarer);
        if (!definer.isHidden() && scope.covers(definer) && scope.isOwn(definer)) {
            String type = definer.getName().substring(definer.getName().lastIndexOf('.') + 1);
            String name = declarer.isHidden()
                    ? "a variable that a lambda of " + type + " captures"
                    : type + "." + field.getName();
            byName.merge(name, hash, Long::sum);
        }
    }

    private long ofElements(Object container, int depth) {
        long hash = 0;
        try {
            if (container instanceof Object[] array) {
                return ofElements(Arrays.asList(array), depth);
            } else if (container.getClass().isArray()) {
                return Arrays.deepHashCode(new Object[] {container});
            } else if (container instanceof Optional<?> optional) {
                return ofValue(optional.orElse(null), depth - 1);
            } else if (container instanceof Map<?, ?> map) {
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    if (visits > MAX_VISITS) {
                        return 0;
                    }
                    hash += Hashes.of(ofValue(entry.getKey(), depth - 1), ofValue(entry.getValue(), depth - 1));
                }
            } else if (container instanceof Collection<?> collection) {
                for (Object element : collection) {
                    if (visits > MAX_VISITS) {
                        return 0;
                    }
                    long next = ofValue(element, depth - 1);
                    hash = container instanceof List ? Hashes.of(hash, next) : hash + next;
                }
            }
            return hash;
        } catch (RuntimeException unreadable) {
            // A collection that another thread changes, or that cannot be read yet, is state and no setting.
            return 0;
        }
    }

    private static boolean isPlainCollection(Object object) {
        boolean isPlain = object instanceof List
                || object instanceof Set
                || (object instanceof Map && !(object instanceof ConcurrentMap));
        for (Class<?> part = object.getClass(); isPlain && part != null; part = part.getSuperclass()) {
            isPlain = !part.getPackageName().equals("java.util.concurrent");
        }
        return isPlain;
    }

    private static boolean isScalar(Object value) {
        Class<?> type = value.getClass();
        return SCALARS.contains(type)
                || value instanceof Charset
                || type.getPackageName().equals("java.time")
                || (value instanceof Number && value instanceof Comparable && type.getClassLoader() == null);
    }

    /** Whether the class has its own {@code equals}, as an amount of money has and a connection pool has not. */
    private static boolean isValue(Class<?> type) {
        try {
            return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException | LinkageError aMethodsClassIsMissing) {
            return false;
        }
    }
}
