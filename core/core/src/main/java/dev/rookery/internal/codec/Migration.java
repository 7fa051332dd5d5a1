package dev.rookery.internal.codec;

import dev.rookery.MigratedFrom;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A method that is marked {@link MigratedFrom}. The field is empty for a version, and the version 0 for a field. */
record Migration(Method method, String field, int version) {
    /** The class's own, and those of its superclasses' fields. An {@link IllegalArgumentException} refuses one. */
    static List<Migration> of(Class<?> type) {
        List<Migration> all = Annotations.supertypes(type).stream()
                .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
                .filter(method -> method.isAnnotationPresent(MigratedFrom.class))
                .sorted(Comparator.comparing(Method::toString))
                .map(Migration::of)
                .filter(migration -> migration.version == 0 || migration.method.getDeclaringClass() == type)
                .toList();
        Set<List<Object>> sources = new HashSet<>();
        for (Migration migration : all) {
            if (!sources.add(List.of(migration.field, migration.version))) {
                throw migration.refusal("another method migrates from the same; remove one");
            }
        }
        return all;
    }

    /** A field that is migrated under its own name takes a new one, since the bytes of its two types could look alike. */
    static String wireName(String field, List<Migration> all) {
        int latest = 0;
        for (Migration migration : all) {
            if (migration.field.equals(field)) {
                latest = Math.max(latest, 1);
            } else if (migration.field.matches(Pattern.quote(field) + "#[0-9]{1,9}")) {
                latest = Math.max(latest, Integer.parseInt(migration.field.substring(field.length() + 1)));
            }
        }
        return latest == 0 ? field : field + "#" + (latest + 1);
    }

    Type earlierType() {
        return method.getGenericParameterTypes()[0];
    }

    String where() {
        return method.getDeclaringClass().getSimpleName() + "." + method.getName();
    }

    IllegalArgumentException refusal(String problem) {
        return new IllegalArgumentException(where() + " is marked @MigratedFrom, but " + problem + ".");
    }

    /** A codec that only reads: it decodes the earlier type, and converts it. */
    ValueCodec after(ValueCodec earlier) {
        return new ValueCodec() {
            @Override
            void writeValue(Object value, CborWriter out) {
                throw new IllegalStateException("Nothing is written in an earlier form.");
            }

            @Override
            @Nullable
            Object read(CborReader in) {
                return apply(earlier.read(in));
            }

            @Override
            @Nullable
            Object readValue(CborReader in) {
                return apply(earlier.readValue(in));
            }

            @Override
            WireType describe(TypeGraphBuilder graph) {
                return earlier.describe(graph);
            }
        };
    }

    private @Nullable Object apply(@Nullable Object old) {
        try {
            return method.invoke(null, old);
        } catch (ReflectiveOperationException e) {
            throw ValueException.thrownBy("the migration " + where(), e);
        }
    }

    private static Migration of(Method method) {
        MigratedFrom from = method.getAnnotation(MigratedFrom.class);
        Migration migration = new Migration(method, from.field(), from.version());
        if (!Modifier.isStatic(method.getModifiers()) || method.getParameterCount() != 1) {
            throw migration.refusal("it is not a static method with one parameter");
        } else if (from.field().isEmpty() == (from.version() == 0)) {
            throw migration.refusal("it must give either a field or a version");
        } else if (from.version() < 0 || from.version() >= VersionedCodec.MAX_VERSION) {
            throw migration.refusal("its version is not from 1 to " + (VersionedCodec.MAX_VERSION - 1));
        } else if (from.version() > 0 && method.getReturnType() != method.getDeclaringClass()) {
            throw migration.refusal("it does not return its own class");
        }
        method.trySetAccessible();
        return migration;
    }
}
