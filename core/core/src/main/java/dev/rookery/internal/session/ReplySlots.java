package dev.rookery.internal.session;

import static java.util.Objects.requireNonNull;

import java.util.AbstractList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A session's reply slots, in ascending order of their numbers: a deque that can also find and replace a slot. */
final class ReplySlots extends AbstractList<ReplySlot> {
    /** The length is a power of two. */
    private @Nullable ReplySlot[] ring = new ReplySlot[8];

    private int head;
    private int size;

    @Override
    public int size() {
        return size;
    }

    @Override
    public ReplySlot get(int index) {
        return requireNonNull(ring[at(Objects.checkIndex(index, size))]);
    }

    @Override
    public ReplySlot set(int index, ReplySlot slot) {
        ReplySlot before = get(index);
        ring[at(index)] = slot;
        return before;
    }

    @Override
    public void clear() {
        ring = new ReplySlot[8];
        head = 0;
        size = 0;
    }

    void append(ReplySlot slot) {
        growIfFull();
        ring[at(size++)] = slot;
    }

    void prepend(ReplySlot slot) {
        growIfFull();
        head = at(-1);
        ring[head] = slot;
        size++;
    }

    ReplySlot takeFirst() {
        ReplySlot first = get(0);
        ring[head] = null;
        head = at(1);
        size--;
        return first;
    }

    /** The index of the slot with that number, or -1. */
    int indexOfNumber(long number) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (get(middle).number() < number) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < size && get(low).number() == number ? low : -1;
    }

    private int at(int index) {
        return (head + index) & (ring.length - 1);
    }

    private void growIfFull() {
        if (size == ring.length) {
            ring = toArray(new ReplySlot[2 * size]);
            head = 0;
        }
    }
}
