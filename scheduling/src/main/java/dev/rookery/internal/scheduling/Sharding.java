package dev.rookery.internal.scheduling;

import java.util.Arrays;
import java.util.BitSet;

/** Spreads keys over shards, and builds small sets of shards or workers. Only {@link #shardOf} is thread-safe. */
final class Sharding {
    private final int[][] singletons;
    private final int[] all;
    private final BitSet chosen = new BitSet();

    /** For sets of the numbers below {@code size}. */
    Sharding(int size) {
        singletons = new int[size][];
        all = new int[size];
        Arrays.setAll(singletons, i -> new int[] {i});
        Arrays.setAll(all, i -> i);
    }

    static int shardOf(String key, int shards) {
        // Similar keys have similar hash codes. Multiplying by the golden ratio scatters them into the high bits.
        return (int) ((Integer.toUnsignedLong(key.hashCode() * 0x9E3779B9) * shards) >>> Integer.SIZE);
    }

    int[] only(int member) {
        return singletons[member];
    }

    int[] all() {
        return all;
    }

    void choose(int member) {
        chosen.set(member);
    }

    /** The members chosen since the last call, in ascending order. */
    int[] takeChosen() {
        int count = chosen.cardinality();
        int[] members;
        if (count == 1) {
            members = only(chosen.nextSetBit(0));
        } else if (count == all.length) {
            members = all;
        } else {
            members = new int[count];
            for (int i = 0, member = -1; i < count; i++) {
                member = chosen.nextSetBit(member + 1);
                members[i] = member;
            }
        }
        chosen.clear();
        return members;
    }
}
