package dev.rookery.internal.codec;

import java.lang.reflect.ParameterizedType;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a set or a map from a client if so many of its elements have equal hash codes that building it would take
 * quadratic time. Hash codes can differ between replicas, so only one replica may decide this for a command.
 */
final class HashCollisions {
    /** Well above what ordinary values reach: a full grid of 200 by 200 points has 3. */
    private static final int MAX_COMPARISONS_PER_ELEMENT = 64;

    private final Map<Integer, Integer> counts = new HashMap<>();
    private long elements;
    private long comparisons;

    /** Whether a {@link HashMap} has to compare such a key with every other key that has the same hash code. */
    static boolean slowDown(Class<?> keyType) {
        return !keyType.isEnum()
                && Stream.of(keyType.getGenericInterfaces())
                        .noneMatch(type -> type instanceof ParameterizedType generic
                                && generic.getRawType() == Comparable.class
                                && generic.getActualTypeArguments()[0] == keyType);
    }

    void count(@Nullable Object key) {
        comparisons += counts.merge(Objects.hashCode(key), 1, Integer::sum) - 1;
        if (comparisons > ++elements * MAX_COMPARISONS_PER_ELEMENT) {
            throw ValueException.holds(
                    "a set or a map in which too many elements have equal hash codes",
                    "send a List, or make their class Comparable");
        }
    }
}
