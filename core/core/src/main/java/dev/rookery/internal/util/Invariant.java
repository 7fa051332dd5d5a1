package dev.rookery.internal.util;

/**
 * Checks of the protocol's own invariants. They are always on: a replica that breaks one stops, so that it spreads no
 * wrong state.
 */
public final class Invariant {
    private Invariant() {}

    /** Throws an {@link AssertionError} that quotes the statement, unless the statement holds. */
    public static void check(boolean holds, String statement) {
        if (!holds) {
            throw new AssertionError("Rookery has a bug. This invariant is broken: " + statement + ".");
        }
    }
}
