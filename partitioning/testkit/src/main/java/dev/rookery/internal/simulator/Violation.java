package dev.rookery.internal.simulator;

/** A failed check of a run. It is an {@link Error}, so that it cannot become a handler's result. */
public final class Violation extends Error {
    Violation(String message) {
        super(message);
    }

    Violation(String message, Throwable cause) {
        super(message, cause);
    }
}
