package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Encodes a collection as an array of its elements, and decodes it to a mutable one of the same {@link Ordering}. */
@SuppressWarnings("JdkObsolete") // Users' fields have these types.
final class CollectionCodec extends ValueCodec {
    /** The types that a field may have, each with its usual ordering. */
    static final Map<Class<?>, Ordering> TYPES = Map.ofEntries(
            Map.entry(Collection.class, Ordering.SEQUENCE),
            Map.entry(List.class, Ordering.SEQUENCE),
            Map.entry(ArrayList.class, Ordering.SEQUENCE),
            Map.entry(LinkedList.class, Ordering.SEQUENCE),
            Map.entry(Queue.class, Ordering.SEQUENCE),
            Map.entry(Deque.class, Ordering.SEQUENCE),
            Map.entry(ArrayDeque.class, Ordering.SEQUENCE),
            Map.entry(PriorityQueue.class, Ordering.NATURAL),
            Map.entry(Set.class, Ordering.UNORDERED),
            Map.entry(HashSet.class, Ordering.UNORDERED),
            Map.entry(LinkedHashSet.class, Ordering.INSERTION),
            Map.entry(SortedSet.class, Ordering.NATURAL),
            Map.entry(NavigableSet.class, Ordering.NATURAL),
            Map.entry(TreeSet.class, Ordering.NATURAL),
            Map.entry(EnumSet.class, Ordering.ENUM));

    /** Nested lists could each claim all the bytes that are left, so a longer one grows as it is read. */
    private static final int MAX_PRESIZE = 256;

    private final Class<?> declared;
    private final Class<?> elementType;
    private final ValueCodec elements;
    private final Use use;
    private final Ordering usual;
    private final CanonicalOrder canonicalOrder;
    private final boolean isQueue;
    private final boolean isAlwaysSequence;

    /** In a message, a field that does not name an ordering gets its elements in their written order, and no tag. */
    private final boolean keepsOnlyOrder;

    CollectionCodec(Class<?> declared, Class<?> elementType, ValueCodec elements, Use use) {
        this.declared = declared;
        this.elementType = elementType;
        this.elements = elements;
        this.use = use;
        Ordering ofType = requireNonNull(TYPES.get(declared));
        keepsOnlyOrder = use != Use.STATE && (ofType == Ordering.UNORDERED || declared == Collection.class);
        usual = keepsOnlyOrder && ofType == Ordering.UNORDERED ? Ordering.INSERTION : ofType;
        canonicalOrder = new CanonicalOrder(elementType);
        isQueue = Queue.class.isAssignableFrom(declared);
        isAlwaysSequence = List.class.isAssignableFrom(declared) || Deque.class.isAssignableFrom(declared);
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        Collection<?> items = (Collection<?>) value;
        if (use == Use.STATE && items.getClass() != ArrayList.class) {
            Ordering.requirePlain(items);
        }
        Ordering ordering = orderingOf(items);
        // Decoding runs the elements' hashCode or compareTo, and one that was changed in place may now equal another.
        if (out.verifies() && ordering != Ordering.SEQUENCE && !elements.isImmutable()) {
            out.writeVerified(this, value);
            return;
        }
        if (ordering != Ordering.SEQUENCE && elements instanceof ReferenceCodec) {
            items = ReferenceCodec.distinct(items, out);
        }
        if (!keepsOnlyOrder) {
            ordering.writeTagUnless(usual, out);
        }
        out.enter();
        out.head(Cbor.ARRAY, items.size());
        if (iteratesInNoOrder(items, ordering)) {
            canonicalOrder.write(items, item -> item, item -> elements.write(item, out), out);
        } else {
            for (Object item : items) {
                elements.write(item, out);
            }
        }
        out.leave();
    }

    @Override
    Object readValue(CborReader in) {
        long tag = in.tag();
        int count = in.open(Cbor.ARRAY);
        Ordering ordering = Ordering.of(tag, usual);
        Collection<@Nullable Object> items = create(keepsOnlyOrder ? usual : ordering, count);
        if (ordering != usual && !declared.isInstance(items)) {
            // The field's type has changed since these bytes were written.
            items = create(usual, count);
        }
        for (int done = 0; in.hasMore(count, done); done++) {
            items.add(elements.read(in));
        }
        in.leave();
        return tag == CborReader.NO_TAG ? items : ImmutableTags.restore(tag, items, declared);
    }

    private Ordering orderingOf(Collection<?> items) {
        if (isAlwaysSequence || declared == LinkedHashSet.class) {
            return usual;
        } else if (isQueue) {
            return items instanceof PriorityQueue<?> queue ? Ordering.of(queue.comparator()) : Ordering.SEQUENCE;
        }
        return items instanceof Set<?> set ? Ordering.ofSet(set, use) : Ordering.SEQUENCE;
    }

    private boolean iteratesInNoOrder(Collection<?> items, Ordering ordering) {
        if (isAlwaysSequence) {
            return false;
        } else if (ordering == Ordering.SEQUENCE) {
            // Such as the values of a HashMap.
            return !(items instanceof List || items instanceof Deque)
                    && (items instanceof PriorityQueue || !isQueue)
                    && !items.spliterator().hasCharacteristics(Spliterator.ORDERED);
        }
        return ordering == Ordering.UNORDERED || isQueue;
    }

    @SuppressWarnings({"unchecked", "rawtypes", "NullAway"}) // The elements have the declared type.
    private Collection<@Nullable Object> create(Ordering ordering, int count) {
        return switch (ordering) {
            case SEQUENCE -> {
                if (isQueue) {
                    yield declared == ArrayDeque.class ? new ArrayDeque<>() : new LinkedList<>();
                }
                yield new ArrayList<>(Math.max(0, Math.min(count, MAX_PRESIZE)));
            }
            case UNORDERED -> new Unordered.AsSet<>();
            case INSERTION -> new LinkedHashSet<>();
            case NATURAL, REVERSED ->
                isQueue ? new PriorityQueue<>(ordering.comparator()) : new TreeSet<>(ordering.comparator());
            case ENUM -> elementType.isEnum() ? EnumSet.noneOf((Class) elementType) : new LinkedHashSet<>();
        };
    }
}
