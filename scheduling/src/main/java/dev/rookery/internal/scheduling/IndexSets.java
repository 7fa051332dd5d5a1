package dev.rookery.internal.scheduling;

import java.util.Arrays;
import java.util.BitSet;

/** Builds sets of shards, classes or workers as arrays, and reuses the arrays of common sets. Not thread-safe. */
public final class IndexSets {
    private final int[][] singletons;
    private final int[] all;
    private final BitSet chosen = new BitSet();

    /** For sets of the numbers below {@code size}. */
    public IndexSets(int size) {
        singletons = new int[size][];
        all = new int[size];
        Arrays.setAll(singletons, i -> new int[] {i});
        Arrays.setAll(all, i -> i);
    }

    public int[] only(int member) {
        return singletons[member];
    }

    public int[] all() {
        return all;
    }

    public void choose(int member) {
        chosen.set(member);
    }

    /** The members chosen since the last call, in ascending order. */
    public int[] takeChosen() {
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
