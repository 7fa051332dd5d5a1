package dev.rookery.internal.codec;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import java.math.BigDecimal;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes the elements of a collection whose own order depends on hash codes or on its history: in their natural order
 * if they have one, with null first, and otherwise or on a tie in the order of their bytes.
 */
final class CanonicalOrder {
    @SuppressWarnings({"unchecked", "rawtypes"}) // Used only for a declared type that is Comparable.
    private static final Comparator<@Nullable Object> NATURAL =
            Comparator.nullsFirst((Comparator) Comparator.naturalOrder());

    private record Written<T extends @Nullable Object>(T item, ByteSlice bytes) {}

    private final boolean isComparable;
    private final boolean hasNoTies;

    /** @param type the type of the elements, or of a map's keys */
    CanonicalOrder(Class<?> type) {
        // Comparing references would follow them.
        isComparable = Comparable.class.isAssignableFrom(type) && !PRObject.class.isAssignableFrom(type);
        ValueCodec scalar = Scalars.of(type);
        hasNoTies = isComparable
                && (type.isEnum() || (scalar != null && scalar.isImmutable()))
                && type != BigDecimal.class
                && type != URI.class;
    }

    <T extends @Nullable Object> void write(
            Collection<T> items, Function<T, @Nullable Object> keyOf, Consumer<T> writer, CborWriter out) {
        if (hasNoTies) {
            List<T> sorted = new ArrayList<>(items);
            sorted.sort((left, right) -> NATURAL.compare(keyOf.apply(left), keyOf.apply(right)));
            sorted.forEach(writer);
            return;
        }
        List<Written<T>> written = new ArrayList<>(items.size());
        int start = out.size();
        ValueException fault = null;
        for (T item : items) {
            ValueException next = out.tryWrite(writer, item);
            // The items come in an order that differs between replicas, which must all report the same fault.
            if (next != null && (fault == null || next.reason().compareTo(fault.reason()) < 0)) {
                fault = next;
            }
            written.add(new Written<>(item, ByteSlice.of(out.cut(start))));
        }
        if (fault != null) {
            throw fault;
        }
        // By bytes first, so that the result follows from the values even if users' compareTo is inconsistent.
        written.sort((left, right) ->
                Arrays.compareUnsigned(left.bytes().array(), right.bytes().array()));
        if (isComparable) {
            written.sort((left, right) -> NATURAL.compare(keyOf.apply(left.item()), keyOf.apply(right.item())));
        }
        written.forEach(next -> out.raw(next.bytes().array()));
    }
}
