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

/** Encodes a collection as an array of its elements, and decodes it to a mutable one of the same {@link ElementOrder}. */
@SuppressWarnings("JdkObsolete") // Users' fields have these types.
final class CollectionCodec extends ValueCodec {
    /** The types that a field may have, each with its usual ordering. */
    static final Map<Class<?>, ElementOrder> TYPES = Map.ofEntries(
            Map.entry(Collection.class, ElementOrder.SEQUENCE),
            Map.entry(List.class, ElementOrder.SEQUENCE),
            Map.entry(ArrayList.class, ElementOrder.SEQUENCE),
            Map.entry(LinkedList.class, ElementOrder.SEQUENCE),
            Map.entry(Queue.class, ElementOrder.SEQUENCE),
            Map.entry(Deque.class, ElementOrder.SEQUENCE),
            Map.entry(ArrayDeque.class, ElementOrder.SEQUENCE),
            Map.entry(PriorityQueue.class, ElementOrder.NATURAL),
            Map.entry(Set.class, ElementOrder.UNORDERED),
            Map.entry(HashSet.class, ElementOrder.UNORDERED),
            Map.entry(LinkedHashSet.class, ElementOrder.INSERTION),
            Map.entry(SortedSet.class, ElementOrder.NATURAL),
            Map.entry(NavigableSet.class, ElementOrder.NATURAL),
            Map.entry(TreeSet.class, ElementOrder.NATURAL),
            Map.entry(EnumSet.class, ElementOrder.ENUM));

    /** Nested lists could each claim all the bytes that are left, so a longer one grows as it is read. */
    private static final int MAX_PRESIZE = 256;

    final Class<?> declared;
    private final Class<?> elementType;
    private final ValueCodec elements;
    private final Use use;
    private final ElementOrder usual;
    private final CanonicalOrder canonicalOrder;
    private final boolean isQueue;
    private final boolean suffersFromCollisions;
    private final boolean isAlwaysSequence;

    /** In a message, a field that does not name an ordering gets its elements in their written order, and no tag. */
    private final boolean keepsOnlyOrder;

    CollectionCodec(Class<?> declared, Class<?> elementType, ValueCodec elements, Use use) {
        this.declared = declared;
        this.elementType = elementType;
        this.elements = elements;
        this.use = use;
        ElementOrder ofType = requireNonNull(TYPES.get(declared));
        keepsOnlyOrder = use != Use.STATE && (ofType == ElementOrder.UNORDERED || declared == Collection.class);
        usual = keepsOnlyOrder && ofType == ElementOrder.UNORDERED ? ElementOrder.INSERTION : ofType;
        canonicalOrder = new CanonicalOrder(elementType);
        isQueue = Queue.class.isAssignableFrom(declared);
        suffersFromCollisions = HashCollisions.slowDown(elementType);
        isAlwaysSequence = List.class.isAssignableFrom(declared) || Deque.class.isAssignableFrom(declared);
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        Collection<?> items = (Collection<?>) value;
        if (use == Use.STATE && items.getClass() != ArrayList.class) {
            ElementOrder.requirePlain(items);
        }
        ElementOrder ordering = orderingOf(items);
        // Decoding runs the elements' hashCode or compareTo, and one that was changed in place may now equal another.
        if (out.verifies() && ordering != ElementOrder.SEQUENCE && !elements.isImmutable()) {
            out.writeVerified(this, value);
            return;
        }
        if (ordering != ElementOrder.SEQUENCE && elements instanceof ReferenceCodec) {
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
        ElementOrder ordering = ElementOrder.of(tag, usual);
        Collection<@Nullable Object> items = create(keepsOnlyOrder ? usual : ordering, count);
        if (ordering != usual && !declared.isInstance(items)) {
            // The field's type has changed since these bytes were written.
            items = create(usual, count);
        }
        HashCollisions collisions =
                in.limitsCollisions && suffersFromCollisions && items instanceof HashSet ? new HashCollisions() : null;
        for (int done = 0; in.hasMore(count, done); done++) {
            Object item = elements.read(in);
            if (collisions != null) {
                collisions.count(item);
            }
            items.add(item);
        }
        in.leave();
        return tag == CborReader.NO_TAG ? items : ImmutableTags.restore(tag, items, declared);
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        String name = use == Use.STATE && declared == PriorityQueue.class ? WireType.PRIORITY_QUEUE : WireType.LIST;
        if (Set.class.isAssignableFrom(declared)) {
            name = use == Use.STATE ? usual.nameOf(WireType.SET) : WireType.SET;
        }
        return WireType.of(name, elements.describe(graph));
    }

    private ElementOrder orderingOf(Collection<?> items) {
        if (isAlwaysSequence || declared == LinkedHashSet.class) {
            return usual;
        } else if (isQueue) {
            return items instanceof PriorityQueue<?> queue
                    ? ElementOrder.of(queue.comparator())
                    : ElementOrder.SEQUENCE;
        }
        return items instanceof Set<?> set ? ElementOrder.ofSet(set, use) : ElementOrder.SEQUENCE;
    }

    private boolean iteratesInNoOrder(Collection<?> items, ElementOrder ordering) {
        if (isAlwaysSequence) {
            return false;
        } else if (ordering == ElementOrder.SEQUENCE) {
            // Such as the values of a HashMap.
            return !(items instanceof List || items instanceof Deque)
                    && (items instanceof PriorityQueue || !isQueue)
                    && !items.spliterator().hasCharacteristics(Spliterator.ORDERED);
        }
        return ordering == ElementOrder.UNORDERED || isQueue;
    }

    @SuppressWarnings({"unchecked", "rawtypes", "NullAway"}) // The elements have the declared type.
    private Collection<@Nullable Object> create(ElementOrder ordering, int count) {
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
