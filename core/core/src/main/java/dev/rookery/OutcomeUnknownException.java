package dev.rookery;

/** The command was sent, and no usable answer came. It may have run, or may yet run, but not more than once. */
public final class OutcomeUnknownException extends RookeryException {
    public OutcomeUnknownException(String message) {
        super(message);
    }
}
