package dev.rookery;

/** The command did not run and never will: it was refused, or could not be sent in time. */
public final class NotRunException extends RookeryException {
    public NotRunException(String message) {
        super(message);
    }
}
