package dev.rookery.benchmarks.rebalance;

import dev.rookery.scheduling.Footprint;

/** Reads or writes {@code count} neighbouring records. */
record Operation(int first, int count, boolean writes, Footprint footprint) {
    static String keyOf(int record) {
        return "user" + record;
    }
}
