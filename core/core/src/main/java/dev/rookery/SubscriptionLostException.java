package dev.rookery;

/** A {@link Subscription} has ended, since it would have missed events or its client is closed. */
public final class SubscriptionLostException extends RuntimeException {
    public SubscriptionLostException(String message) {
        super(message);
    }
}
