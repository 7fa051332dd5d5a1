package dev.rookery.internal.codec;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes an array, other than of bytes or chars, as an array of its elements. */
final class ArrayCodec extends ValueCodec {
    private final Class<?> elementType;
    private final ValueCodec elements;

    ArrayCodec(Class<?> elementType, ValueCodec elements) {
        this.elementType = elementType;
        this.elements = elements;
    }

    @Override
    void writeValue(Object array, CborWriter out) {
        int length = Array.getLength(array);
        out.enter();
        out.head(Cbor.ARRAY, length);
        if (array instanceof int[] ints) {
            for (int next : ints) {
                out.integer(next);
            }
        } else if (array instanceof long[] longs) {
            for (long next : longs) {
                out.integer(next);
            }
        } else if (array instanceof double[] doubles) {
            for (double next : doubles) {
                out.float64(next);
            }
        } else if (array instanceof Object[] objects) {
            for (Object next : objects) {
                elements.write(next, out);
            }
        } else {
            for (int i = 0; i < length; i++) {
                elements.write(Array.get(array, i), out);
            }
        }
        out.leave();
    }

    @Override
    Object readValue(CborReader in) {
        // The field may have been a collection, whose tag this checks and drops.
        ElementOrder.of(in.tag(), ElementOrder.SEQUENCE);
        int count = in.open(Cbor.ARRAY);
        // Nested arrays could each claim all the bytes that are left, so only a flat one is allocated ahead.
        Object array = elementType.isPrimitive() && count >= 0 ? readPrimitives(in, count) : readGrowing(in, count);
        in.leave();
        return array;
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return WireType.of(WireType.LIST, elements.describe(graph));
    }

    private Object readPrimitives(CborReader in, int count) {
        Object array = Array.newInstance(elementType, count);
        for (int i = 0; i < count; i++) {
            if (array instanceof int[] ints && in.isIntegerNext()) {
                ints[i] = in.int32();
            } else if (array instanceof long[] longs && in.isIntegerNext()) {
                longs[i] = in.integer();
            } else if (array instanceof double[] doubles && in.peek() == Cbor.DOUBLE) {
                doubles[i] = in.float64();
            } else {
                Array.set(array, i, elements.read(in));
            }
        }
        return array;
    }

    private Object readGrowing(CborReader in, int count) {
        List<@Nullable Object> read = new ArrayList<>();
        while (in.hasMore(count, read.size())) {
            read.add(elements.read(in));
        }
        Object array = Array.newInstance(elementType, read.size());
        if (array instanceof Object[] objects) {
            return read.toArray(objects);
        }
        for (int i = 0; i < read.size(); i++) {
            Array.set(array, i, read.get(i));
        }
        return array;
    }
}
