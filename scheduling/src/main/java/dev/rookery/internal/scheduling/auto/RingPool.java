package dev.rookery.internal.scheduling.auto;

import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Reusable objects with numbers. Only the submitter takes objects, and any thread may look one up or free it.
 *
 * <p>The objects refer to each other by number, since storing a reference in an old object runs the garbage collector's
 * write barrier. They are taken cyclically in the order of their numbers, which the processor can prefetch. A round
 * doubles when over half of its objects are in use, so there are at most four times as many as were ever in use at
 * once. It halves when few are, so that the objects stay in the cache.
 */
final class RingPool<T extends RingPool.Item> {
    interface Item {
        /** Whether all other threads are done with the object. */
        boolean isFree();
    }

    /** The number of no object. */
    static final int NONE = -1;

    private static final int MIN_SIZE = 16;
    private static final int MIN_SHRUNK_SIZE = 1024;

    private final IntFunction<T> factory;
    private final PaddedAtomicLong cursor = new PaddedAtomicLong();
    /** How many objects were in use when the cursor passed them in this round. */
    private final PaddedAtomicLong skipped = new PaddedAtomicLong();

    private volatile Item[] items = {};
    private int roundSize;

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
            if (id == roundSize) {
                id = startRound();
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
        roundSize = 0;
        cursor.setRelease(0);
    }

    /** Returns the number at which to go on. */
    private int startRound() {
        int ended = roundSize;
        long inUse = skipped.getPlain();
        skipped.setRelease(0);
        if (ended == 0 || inUse > ended / 2) {
            roundSize = Math.max(MIN_SIZE, 2 * ended);
            grow();
            return ended;
        }
        if (inUse == 0 && ended > MIN_SHRUNK_SIZE && get(ended - ended / 8).isFree()) {
            roundSize = ended / 2;
        }
        return 0;
    }

    private void grow() {
        if (roundSize > size()) {
            Item[] more = Arrays.copyOf(items, roundSize);
            for (int id = size(); id < more.length; id++) {
                more[id] = factory.apply(id);
            }
            items = more;
        }
    }
}
