package dev.rookery.internal.table;

import dev.rookery.Descending;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row's name, or a component of it at any depth. Immutable. */
sealed interface NamePart {
    /**
     * An {@link IllegalArgumentException} says why the type cannot be part of a name.
     *
     * @param where the part, as messages call it
     * @param path the names of the components that lead to it, each after a dot
     * @param outer the records that hold it
     */
    static NamePart of(Class<?> declared, String where, String path, boolean descending, List<Class<?>> outer) {
        Class<?> type = MethodType.methodType(declared).wrap().returnType();
        ScalarType kind = ScalarType.of(type);
        if (kind != null) {
            return new Scalar(type, kind, where, path, descending);
        }
        if (!type.isRecord() || type.getRecordComponents().length == 0 || outer.contains(type)) {
            throw new IllegalArgumentException(where + " has the type " + declared.getSimpleName()
                    + ", which cannot name a row; use a number, a String, a boolean, an enum, a UUID, an Instant,"
                    + " a Duration, a LocalDate, LocalTime, LocalDateTime or YearMonth, or a record of those.");
        }
        List<Class<?>> within = Stream.concat(outer.stream(), Stream.of(type)).toList();
        List<Method> accessors = new ArrayList<>();
        List<NamePart> parts = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            Method accessor = component.getAccessor();
            accessor.setAccessible(true);
            accessors.add(accessor);
            parts.add(of(
                    component.getType(),
                    type.getSimpleName() + "." + component.getName(),
                    path + "." + component.getName(),
                    descending != component.isAnnotationPresent(Descending.class),
                    within));
        }
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(
                    accessors.stream().map(Method::getReturnType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return new Composite(where, constructor, List.copyOf(accessors), List.copyOf(parts));
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(type.getName() + " has no canonical constructor.", e);
        }
    }

    /** The scalars within, in the order in which they are written. */
    Stream<Scalar> scalars();

    void write(@Nullable Object value, NameWriter out);

    /** Takes as many of the leading components as this part has room for, and writes them. There is at least one. */
    void writeLeading(Deque<Object> components, NameWriter out);

    Object read(NameReader in);

    private static Object present(@Nullable Object value, String where) {
        if (value == null) {
            throw new IllegalArgumentException(where + " is null, but no part of a row's name can be.");
        }
        return value;
    }

    /** A part that is not a record. */
    record Scalar(Class<?> type, ScalarType kind, String where, String path, boolean descending) implements NamePart {
        /** The code of the kind, in upper case if descending. */
        char code() {
            return descending ? Character.toUpperCase(kind.code) : kind.code;
        }

        @Override
        public Stream<Scalar> scalars() {
            return Stream.of(this);
        }

        @Override
        public void write(@Nullable Object value, NameWriter out) {
            if (descending) {
                out.invert();
            }
            kind.write(present(value, where), out);
            if (descending) {
                out.invert();
            }
        }

        @Override
        public void writeLeading(Deque<Object> components, NameWriter out) {
            Object value = components.remove();
            if (!type.isInstance(value) && !(kind == ScalarType.INTEGER && ScalarType.of(value.getClass()) == kind)) {
                throw new IllegalArgumentException(where + " has the type " + type.getSimpleName()
                        + ", but the prefix gives it a " + value.getClass().getSimpleName() + ".");
            }
            write(value, out);
        }

        @Override
        public Object read(NameReader in) {
            if (descending) {
                in.invert();
            }
            Object stored = kind.read(in);
            if (descending) {
                in.invert();
            }
            Object value = type.isInstance(stored) ? stored : narrowed(stored);
            if (value == null) {
                throw new IllegalArgumentException(where + " cannot be " + stored
                        + (kind == ScalarType.ENUM ? " at that place in its enum." : "."));
            }
            return value;
        }

        /** The value as this part's type, or null if the type has no equal one. */
        private @Nullable Object narrowed(Object stored) {
            if (stored instanceof ScalarType.Constant constant) {
                Object[] constants = type.getEnumConstants();
                return constant.ordinal() < constants.length
                                && constants[(int) constant.ordinal()] instanceof Enum<?> found
                                && found.name().equals(constant.name())
                        ? found
                        : null;
            }
            if (type == BigInteger.class) {
                return ((BigDecimal) stored).toBigIntegerExact();
            }
            Number wide = (Number) stored;
            if (type == Float.class) {
                return Double.compare(wide.floatValue(), wide.doubleValue()) == 0 ? wide.floatValue() : null;
            }
            Number narrow;
            if (type == Integer.class) {
                narrow = wide.intValue();
            } else if (type == Short.class) {
                narrow = wide.shortValue();
            } else {
                narrow = wide.byteValue();
            }
            return narrow.longValue() == wide.longValue() ? narrow : null;
        }
    }

    /** A part that is a record. */
    record Composite(String where, Constructor<?> constructor, List<Method> accessors, List<NamePart> parts)
            implements NamePart {
        @Override
        public Stream<Scalar> scalars() {
            return parts.stream().flatMap(NamePart::scalars);
        }

        @Override
        public void write(@Nullable Object value, NameWriter out) {
            Object whole = present(value, where);
            try {
                for (int index = 0; index < parts.size(); index++) {
                    parts.get(index).write(accessors.get(index).invoke(whole), out);
                }
            } catch (ReflectiveOperationException e) {
                throw failure(e);
            }
        }

        @Override
        public void writeLeading(Deque<Object> components, NameWriter out) {
            if (constructor.getDeclaringClass().isInstance(components.peek())) {
                write(components.remove(), out);
                return;
            }
            for (int index = 0; index < parts.size() && !components.isEmpty(); index++) {
                parts.get(index).writeLeading(components, out);
            }
        }

        @Override
        public Object read(NameReader in) {
            Object[] components = new Object[parts.size()];
            for (int index = 0; index < components.length; index++) {
                components[index] = parts.get(index).read(in);
            }
            try {
                return constructor.newInstance(components);
            } catch (ReflectiveOperationException e) {
                throw failure(e);
            }
        }

        /** An {@link Error} stays one, since it may not occur at other replicas. */
        private IllegalArgumentException failure(ReflectiveOperationException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            return new IllegalArgumentException(
                    constructor.getDeclaringClass().getSimpleName() + " threw "
                            + Objects.requireNonNullElse(e.getCause(), e),
                    e);
        }
    }
}
