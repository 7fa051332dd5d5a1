package dev.rookery.benchmarks;

import dev.rookery.StoreKind;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** The user's choices for a suite whose servers hold a large state. What is empty is left to each case. */
public record StateOptions(StoreKind store, OptionalLong heapBytes, OptionalInt keys, OptionalInt valueBytes) {
    public static final String STORE = "--store";
    public static final String HEAP = "--heap";
    public static final String KEYS = "--keys";
    public static final String VALUE_SIZE = "--value-size";

    public static final StateOptions DEFAULTS =
            new StateOptions(StoreKind.MEMORY, OptionalLong.empty(), OptionalInt.empty(), OptionalInt.empty());
}
