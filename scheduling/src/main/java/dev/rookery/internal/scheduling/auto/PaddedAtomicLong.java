package dev.rookery.internal.scheduling.auto;

import java.util.concurrent.atomic.AtomicLongArray;

/** A number with a cache line to itself, so that writing it often does not slow the readers of other fields. */
final class PaddedAtomicLong {
    private static final int MIDDLE = 8;

    private final AtomicLongArray cells = new AtomicLongArray(2 * MIDDLE);

    long get() {
        return cells.get(MIDDLE);
    }

    /** For the only thread that writes the number. */
    long getPlain() {
        return cells.getPlain(MIDDLE);
    }

    void setRelease(long value) {
        cells.setRelease(MIDDLE, value);
    }

    boolean compareAndSet(long expected, long value) {
        return cells.compareAndSet(MIDDLE, expected, value);
    }

    void add(long change) {
        cells.getAndAdd(MIDDLE, change);
    }
}
