package dev.rookery.apps.list;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A singly linked list of distinct integers that only grows at its end. */
@Encoded(IntList.Bytes.class)
final class IntList extends PRObject {
    /** At four bytes an entry, the longest list still fits in a message between partitions. */
    static final int MAX_SIZE = 1_000_000;

    private static final class Link {
        final int value;

        @Nullable
        Link next;

        Link(int value) {
            this.value = value;
        }
    }

    private final Link beforeFirst = new Link(0);
    private Link last = beforeFirst;
    private int size;

    boolean contains(int value) {
        for (Link link = beforeFirst.next; link != null; link = link.next) {
            if (link.value == value) {
                return true;
            }
        }
        return false;
    }

    /** The caller knows that the value is not in the list. */
    void append(int value) {
        if (size == MAX_SIZE) {
            throw new IllegalStateException("The list is full, with " + MAX_SIZE + " entries.");
        }
        Link link = new Link(value);
        last.next = link;
        last = link;
        size++;
    }

    int[] toArray() {
        int[] values = new int[size];
        int index = 0;
        for (Link link = beforeFirst.next; link != null; link = link.next) {
            values[index++] = link.value;
        }
        return values;
    }

    /** Rolls back by dropping the appended links, in constant time. The default would copy the list. */
    @Override
    protected Runnable prepareUndo() {
        Link lastBefore = last;
        int sizeBefore = size;
        return () -> {
            lastBefore.next = null;
            last = lastBefore;
            size = sizeBefore;
        };
    }

    /** A version, the size, and the values. The default encoding would nest once for each link. */
    static final class Bytes implements Codec<IntList> {
        private static final int VERSION = 1;

        @Override
        public void write(IntList list, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeInt(list.size);
            for (int value : list.toArray()) {
                out.writeInt(value);
            }
        }

        @Override
        public IntList read(DataInput in) throws IOException {
            int version = in.readUnsignedByte();
            if (version != VERSION) {
                throw new IOException("The list has format " + version + ", and this release reads " + VERSION + ".");
            }
            IntList list = new IntList();
            for (int left = in.readInt(); left > 0; left--) {
                list.append(in.readInt());
            }
            return list;
        }
    }
}
