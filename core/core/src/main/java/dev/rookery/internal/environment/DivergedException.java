package dev.rookery.internal.environment;

/**
 * Thrown in Byzantine mode when a majority of a partition's replicas agree with each other and not with this replica, which must never
 * serve its state again.
 */
public final class DivergedException extends RuntimeException {
    public DivergedException(String message) {
        super(message);
    }
}
