package dev.rookery.internal.simulator;

/** A run broke a promise. An {@link Error}, so that no handler's result can swallow it. */
public final class Violation extends Error {
    Violation(String message) {
        super(message);
    }

    Violation(String message, Throwable cause) {
        super(message, cause);
    }
}
