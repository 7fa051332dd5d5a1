package dev.rookery;

/** The handler threw, or broke a rule such as its footprint. Its writes were undone. */
public final class CommandFailedException extends RookeryException {
    private final String exceptionClass;
    private final String reason;

    public CommandFailedException(String exceptionClass, String reason) {
        super(reason.isEmpty() ? exceptionClass : exceptionClass + ": " + reason);
        this.exceptionClass = exceptionClass;
        this.reason = reason;
    }

    /** The full name of the class of the exception. Only its name and message travel. */
    public String exceptionClass() {
        return exceptionClass;
    }

    /** The exception's message, cut to 1,000 characters; empty if it had none. */
    public String reason() {
        return reason;
    }
}
