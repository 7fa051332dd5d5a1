package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** Encodes a map as a map of its entries, and decodes it to a mutable one of the same {@link ElementOrder}. */
@SuppressWarnings({"JdkObsolete", "NonApiType"}) // Users' fields have these types.
final class MapCodec extends ValueCodec {
    /** The types that a field may have, each with its usual ordering. */
    static final Map<Class<?>, ElementOrder> TYPES = Map.ofEntries(
            Map.entry(Map.class, ElementOrder.UNORDERED),
            Map.entry(HashMap.class, ElementOrder.UNORDERED),
            Map.entry(ConcurrentMap.class, ElementOrder.UNORDERED),
            Map.entry(ConcurrentHashMap.class, ElementOrder.UNORDERED),
            Map.entry(LinkedHashMap.class, ElementOrder.INSERTION),
            Map.entry(SortedMap.class, ElementOrder.NATURAL),
            Map.entry(NavigableMap.class, ElementOrder.NATURAL),
            Map.entry(TreeMap.class, ElementOrder.NATURAL),
            Map.entry(ConcurrentNavigableMap.class, ElementOrder.NATURAL),
            Map.entry(ConcurrentSkipListMap.class, ElementOrder.NATURAL),
            Map.entry(EnumMap.class, ElementOrder.ENUM));

    final Class<?> declared;
    private final Class<?> keyType;
    private final ValueCodec keys;
    private final ValueCodec values;
    private final Use use;
    private final ElementOrder usual;
    private final CanonicalOrder canonicalOrder;
    private final boolean isConcurrent;
    private final boolean suffersFromCollisions;

    /** In a message, a field that does not name an ordering gets its entries in their written order, and no tag. */
    private final boolean keepsOnlyOrder;

    MapCodec(Class<?> declared, Class<?> keyType, ValueCodec keys, ValueCodec values, Use use) {
        this.declared = declared;
        this.keyType = keyType;
        this.keys = keys;
        this.values = values;
        this.use = use;
        keepsOnlyOrder = use != Use.STATE && (declared == Map.class || declared == HashMap.class);
        usual = keepsOnlyOrder ? ElementOrder.INSERTION : requireNonNull(TYPES.get(declared));
        canonicalOrder = new CanonicalOrder(keyType);
        isConcurrent = ConcurrentMap.class.isAssignableFrom(declared);
        suffersFromCollisions = HashCollisions.slowDown(keyType);
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        // Decoding runs the keys' hashCode or compareTo, and one that was changed in place may now equal another.
        if (out.verifies() && !keys.isImmutable()) {
            out.writeVerified(this, value);
            return;
        }
        Map<?, ?> map = (Map<?, ?>) value;
        if (use == Use.STATE) {
            requirePlain(map);
        }
        ElementOrder ordering = orderingOf(map);
        if (!keepsOnlyOrder) {
            ordering.writeTagUnless(usual, out);
        }
        out.open(Cbor.MAP);
        if (ordering == ElementOrder.UNORDERED) {
            canonicalOrder.write(map.entrySet(), Map.Entry::getKey, entry -> write(entry, out), out);
        } else {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                write(entry, out);
            }
        }
        out.close();
    }

    @Override
    Object readValue(CborReader in) {
        long tag = in.tag();
        ElementOrder ordering = ElementOrder.of(tag, usual);
        Map<@Nullable Object, @Nullable Object> map = create(keepsOnlyOrder ? usual : ordering);
        if (ordering != usual && !declared.isInstance(map)) {
            // The field's type has changed since these bytes were written.
            map = create(usual);
        }
        int count = in.open(Cbor.MAP);
        HashCollisions collisions = in.limitsCollisions && suffersFromCollisions && !(map instanceof SortedMap)
                ? new HashCollisions()
                : null;
        for (int done = 0; in.hasMore(count, done); done++) {
            Object key = keys.read(in);
            if (collisions != null) {
                collisions.count(key);
            }
            map.put(key, values.read(in));
            if (in.isFromJson && map.size() <= done) {
                throw ValueException.holds("the same key twice", "entry " + (done + 1) + " repeats an earlier key");
            }
            if (use == Use.STATE && map.size() <= done && in.unknownFields().hasSchema()) {
                throw ValueException.holds(
                        "two keys that have become equal", "give the field a migration that merges their entries");
            }
        }
        in.leave();
        return ImmutableTags.restore(tag, map, declared);
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return WireType.of(
                use == Use.STATE ? usual.nameOf(WireType.MAP) : WireType.MAP,
                keys.describe(graph),
                values.describe(graph));
    }

    private void write(Map.Entry<?, ?> entry, CborWriter out) {
        keys.write(entry.getKey(), out);
        values.write(entry.getValue(), out);
    }

    private ElementOrder orderingOf(Map<?, ?> map) {
        if (map instanceof Unordered && declared != LinkedHashMap.class) {
            return ElementOrder.UNORDERED;
        } else if (map instanceof LinkedHashMap) {
            return ElementOrder.INSERTION;
        } else if (map instanceof SortedMap<?, ?> sorted) {
            return ElementOrder.of(sorted.comparator());
        }
        return map instanceof EnumMap ? ElementOrder.ENUM : ElementOrder.ofSet(map.keySet(), use);
    }

    @SuppressWarnings({"unchecked", "rawtypes", "NullAway"}) // The keys have the declared type.
    private Map<@Nullable Object, @Nullable Object> create(ElementOrder ordering) {
        return switch (ordering) {
            case UNORDERED -> isConcurrent ? new ConcurrentHashMap<>() : new Unordered.AsMap<>();
            case SEQUENCE, INSERTION -> new LinkedHashMap<>();
            case NATURAL, REVERSED ->
                isConcurrent
                        ? new ConcurrentSkipListMap<>(ordering.comparator())
                        : new TreeMap<>(ordering.comparator());
            case ENUM -> keyType.isEnum() ? new EnumMap(keyType) : new LinkedHashMap<>();
        };
    }

    private static void requirePlain(Map<?, ?> map) {
        ElementOrder.requirePlain(map);
        if (map instanceof LinkedHashMap<?, ?> linked && !(map instanceof Unordered) && isAccessOrdered(linked)) {
            throw ValueException.holds(
                    "a LinkedHashMap in access order, which would come back in insertion order",
                    "use insertion order, and remove and put an entry to move it to the end");
        }
    }

    /** The map does not expose its mode. A look-up reorders only a map in access order, which is then refused. */
    @SuppressWarnings({"unchecked", "ReferenceEquality", "ReturnValueIgnored"}) // The clone takes any key.
    private static boolean isAccessOrdered(LinkedHashMap<?, ?> map) {
        Map<Object, Object> probe = (Map<Object, Object>) map;
        if (map.size() < 2) {
            probe = (Map<Object, Object>) map.clone();
            probe.clear();
            probe.put(false, false);
            probe.put(true, true);
        }
        Object eldest = probe.keySet().iterator().next();
        probe.get(eldest);
        return probe.keySet().iterator().next() != eldest;
    }
}
