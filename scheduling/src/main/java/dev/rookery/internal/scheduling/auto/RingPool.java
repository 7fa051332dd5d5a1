package dev.rookery.internal.scheduling.auto;

import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Reusable objects with numbers. Only the submitter takes objects, and any thread may look one up or free it.
 *
 * <p>The objects refer to each other by number, since storing a reference in an old object runs the garbage collector's
 * write barrier. They are taken in the order of their numbers, which the processor can prefetch. The pool doubles when
 * over half of it is in use, so it has at most four times as many objects as were ever in use at once.
 */
final class RingPool<T extends RingPool.Item> {
    interface Item {
        /** Whether all other threads are done with the object. */
        boolean isFree();
    }

    /** The number of no object. */
    static final int NONE = -1;

    private static final int MIN_SIZE = 16;

    private final IntFunction<T> factory;
    private final IsolatedLong cursor = new IsolatedLong();
    /** How many objects were in use when the cursor passed them in this round. */
    private final IsolatedLong skipped = new IsolatedLong();

    private volatile Item[] items = {};

    RingPool(IntFunction<T> factory) {
        this.factory = factory;
    }

    int size() {
        return items.length;
    }

    @SuppressWarnings("unchecked") // The factory made all items.
    T get(int id) {
        return (T) items[id];
    }

    /** Returns a free object. The caller puts it to use before it takes another. */
    T take() {
        for (int id = (int) cursor.getPlain(); ; id++) {
            if (id == size()) {
                if (id == 0 || skipped.getPlain() > id / 2) {
                    grow();
                } else {
                    id = 0;
                }
                skipped.setRelease(0);
            }
            T item = get(id);
            if (item.isFree()) {
                cursor.setRelease(id + 1);
                return item;
            }
            skipped.setRelease(skipped.getPlain() + 1);
        }
    }

    /** Drops all objects. No other thread may be using any. */
    void clear() {
        items = new Item[0];
        cursor.setRelease(0);
    }

    private void grow() {
        Item[] more = Arrays.copyOf(items, Math.max(MIN_SIZE, 2 * size()));
        for (int id = size(); id < more.length; id++) {
            more[id] = factory.apply(id);
        }
        items = more;
    }
}
