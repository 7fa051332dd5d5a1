package dev.rookery.apps.chirper;

import java.util.Arrays;

/** A growing list of pairs of users, each packed in a {@code long}. */
final class Pairs {
    static final int MAX_SIZE = 20_000_000;

    private long[] packed = new long[64];
    private int size;

    int size() {
        return size;
    }

    int first(int index) {
        return (int) (packed[index] >>> 32);
    }

    int second(int index) {
        return (int) packed[index];
    }

    void add(int first, int second) {
        if (size == packed.length) {
            packed = Arrays.copyOf(packed, 2 * size);
        }
        packed[size++] = ((long) first << 32) | second;
    }

    /** Sorts the pairs, and drops repeats. */
    void normalize() {
        Arrays.sort(packed, 0, size);
        int kept = 0;
        for (int index = 0; index < size; index++) {
            if (kept == 0 || packed[index] != packed[kept - 1]) {
                packed[kept++] = packed[index];
            }
        }
        size = kept;
    }
}
