package dev.rookery.benchmarks.rebalance;

import java.util.Arrays;

/** Records of 4 KiB, as in the paper. It has no locks: a scheduler keeps operations that conflict apart. */
final class Table {
    private static final int WORDS = 512;

    private final long[] words;

    Table(int records) {
        this.words = new long[records * WORDS];
    }

    void clear() {
        Arrays.fill(words, 0);
    }

    /** Returns a hash of the operation's number and all that it read. An update stores what follows from that hash. */
    long apply(Operation operation, int number) {
        int from = operation.first() * WORDS;
        int to = from + operation.count() * WORDS;
        long hash = number + 1L;
        for (int word = from; word < to; word++) {
            hash = Long.rotateLeft(hash * 0x9E3779B97F4A7C15L, 23) + words[word];
        }
        if (operation.writes()) {
            Arrays.fill(words, from, to, hash);
        }
        return hash;
    }
}
