package dev.rookery.internal.apps;

/** Checks of arguments, for the constructors of commands and workloads. */
public final class Require {
    private Require() {}

    /** Throws an {@link IllegalArgumentException} with the given message unless the condition holds. */
    public static void that(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
