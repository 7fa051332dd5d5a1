package dev.rookery.internal.codec;

import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.WeakHashMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/**
 * How a collection or a map orders its elements. Each declared type has a usual ordering. A value with another one is
 * written after that one's tag, so that it behaves the same once decoded.
 */
enum ElementOrder {
    /** A list, or a queue without priorities. */
    SEQUENCE(0x7205),
    /** A set or a map with no order of its own. It is written in {@link CanonicalOrder}. */
    UNORDERED(0x7206),
    INSERTION(0x7207),
    NATURAL(0x7208),
    REVERSED(0x7209),
    /** An {@link EnumSet} or an {@link EnumMap}. */
    ENUM(0x720a);

    /** Sets that can grow, and whose spliterators show their order at any size. The last is a linked map's keys. */
    private static final Set<Class<?>> MUTABLE_VIEWS = mutableViews();

    private final int tag;

    ElementOrder(int tag) {
        this.tag = tag;
    }

    /** The ordering that a collection's tag stands for. */
    /** The name in a schema of a stored set or map whose usual order is this one. */
    String nameOf(String setOrMap) {
        return switch (this) {
            case INSERTION -> "LinkedHash" + setOrMap;
            case NATURAL, REVERSED -> "Sorted" + setOrMap;
            case ENUM -> "Enum" + setOrMap;
            case SEQUENCE, UNORDERED -> setOrMap;
        };
    }

    static ElementOrder of(long tag, ElementOrder usual) {
        if (tag == CborReader.NO_TAG || ImmutableTags.includes(tag)) {
            return usual;
        }
        for (ElementOrder ordering : values()) {
            if (ordering.tag == tag) {
                return ordering;
            }
        }
        throw ValueException.holds("a tag that no collection has");
    }

    @SuppressWarnings("ReferenceEquality") // Both comparators are singletons.
    static ElementOrder of(@Nullable Comparator<?> comparator) {
        if (comparator == null || comparator == Comparator.naturalOrder()) {
            return NATURAL;
        }
        if (comparator == Comparator.reverseOrder()) {
            return REVERSED;
        }
        throw ValueException.holds(
                "a collection with a comparator, which would be lost",
                "use elements whose natural order or its reverse is the one you need, or a List or LinkedHashMap");
    }

    /**
     * The ordering of a set, or of a map by its keys. A wrapper shows the ordering of what it wraps by its spliterator.
     */
    static ElementOrder ofSet(Set<?> set, Use use) {
        if (set instanceof Unordered) {
            return UNORDERED;
        } else if (set instanceof SortedSet<?> sorted) {
            return of(sorted.comparator());
        } else if (set instanceof EnumSet) {
            return ENUM;
        } else if (set instanceof LinkedHashSet || set instanceof CopyOnWriteArraySet) {
            return INSERTION;
        } else if (set.size() < 2 && !MUTABLE_VIEWS.contains(set.getClass())) {
            // No specification says what the spliterators of Set.of() and Collections.singleton report.
            return UNORDERED;
        }
        Spliterator<?> elements = set.spliterator();
        if (use == Use.STATE && elements.hasCharacteristics(Spliterator.SORTED)) {
            return of(elements.getComparator());
        }
        return elements.hasCharacteristics(Spliterator.ORDERED) ? INSERTION : UNORDERED;
    }

    /** Refuses a stored collection or map that does more than its ordering says. */
    static void requirePlain(Object container) {
        boolean isJdks = container.getClass().getClassLoader() == null;
        if (!isJdks && !(container instanceof Unordered)) {
            throw notPlain("a " + container.getClass().getName());
        } else if (container instanceof BlockingQueue) {
            throw notPlain("a BlockingQueue");
        } else if (container instanceof Queue
                && !(container instanceof Deque
                        || container instanceof PriorityQueue
                        || container instanceof ConcurrentLinkedQueue)) {
            // Such as Collections.asLifoQueue, which would come back as first in, first out.
            throw notPlain("a wrapper around a queue");
        } else if (container instanceof IdentityHashMap || container instanceof WeakHashMap) {
            throw notPlain("an IdentityHashMap or a WeakHashMap");
        }
    }

    void writeTagUnless(ElementOrder usual, CborWriter out) {
        if (this != usual) {
            out.head(Cbor.TAG, tag);
        }
    }

    /** The comparator of a sorted collection. */
    @Nullable
    Comparator<Object> comparator() {
        return this == REVERSED ? Collections.reverseOrder() : null;
    }

    private static ValueException notPlain(String what) {
        return ValueException.holds(
                what + ", which would come back as a plain collection",
                "copy it into an ArrayList, an ArrayDeque, or one of the sets or maps of java.util");
    }

    private static Set<Class<?>> mutableViews() {
        return Set.copyOf(List.<Class<?>>of(
                Collections.synchronizedSet(new HashSet<>()).getClass(),
                Collections.checkedSet(new HashSet<>(), Object.class).getClass(),
                Collections.newSetFromMap(new HashMap<>()).getClass(),
                new LinkedHashMap<>().keySet().getClass()));
    }
}
