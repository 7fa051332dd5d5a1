package dev.rookery.internal.environment;

/** A majority of a partition's replicas agree with each other, and not with this one. It must never serve its state again. */
public final class DivergedException extends RuntimeException {
    public DivergedException(String message) {
        super(message);
    }
}
