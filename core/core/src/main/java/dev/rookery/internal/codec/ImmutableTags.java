package dev.rookery.internal.codec;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;

/** Reads the tags with which the first release marked a stored collection that cannot grow. Nothing stores them any more. */
final class ImmutableTags {
    private static final int UNMODIFIABLE = Cbor.FIRST_IMMUTABLE_TAG;
    private static final int EMPTY = UNMODIFIABLE + 1;
    private static final int SINGLETON = UNMODIFIABLE + 2;
    private static final int FIXED_SIZE = UNMODIFIABLE + 3;

    private ImmutableTags() {}

    static boolean includes(long tag) {
        return tag >= UNMODIFIABLE && tag <= FIXED_SIZE;
    }

    /** The tag of this class of collection, or {@link CborReader#NO_TAG}. */
    static int of(Class<?> type) {
        String name = type.getName();
        if (name.startsWith("java.util.ImmutableCollections$")
                || name.startsWith("java.util.Collections$Unmodifiable")) {
            return UNMODIFIABLE;
        }
        return switch (name) {
            case "java.util.Collections$CopiesList" -> UNMODIFIABLE;
            case "java.util.Collections$EmptyList" -> EMPTY;
            case "java.util.Collections$SingletonList" -> SINGLETON;
            case "java.util.Arrays$ArrayList" -> FIXED_SIZE;
            default -> CborReader.NO_TAG;
        };
    }

    /** The collection that the tag stands for, if the declared type can hold it; otherwise the mutable one. */
    static Object restore(long tag, Object mutable, Class<?> declared) {
        Object restored = includes(tag) ? restore(tag, mutable) : mutable;
        return declared.isInstance(restored) ? restored : mutable;
    }

    private static Object restore(long tag, Object mutable) {
        if (mutable instanceof List<?> list) {
            if (tag == FIXED_SIZE) {
                return Arrays.asList(list.toArray());
            } else if (tag == EMPTY && list.isEmpty()) {
                return Collections.emptyList();
            } else if (tag == SINGLETON && list.size() == 1) {
                return Collections.singletonList(list.get(0));
            }
            return Collections.unmodifiableList(list);
        } else if (mutable instanceof NavigableSet<?> set) {
            return Collections.unmodifiableNavigableSet(set);
        }
        return mutable instanceof NavigableMap<?, ?> map ? Collections.unmodifiableNavigableMap(map) : mutable;
    }
}
