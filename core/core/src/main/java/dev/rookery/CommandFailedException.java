package dev.rookery;

/**
 * The handler threw, {@linkplain BrokenRuleException broke a rule}, or would have grown a
 * {@linkplain StoreFullException full store}. Its writes were undone. The stack trace starts with the source location in
 * the service where that happened, if the replica knew it.
 */
public sealed class CommandFailedException extends RookeryException permits BrokenRuleException, StoreFullException {
    private final String exceptionClass;
    private final String reason;

    public CommandFailedException(String exceptionClass, String reason) {
        this(exceptionClass, reason, reason.isEmpty() ? exceptionClass : exceptionClass + ": " + reason);
    }

    CommandFailedException(String exceptionClass, String reason, String message) {
        super(message);
        this.exceptionClass = exceptionClass;
        this.reason = reason;
    }

    /** Whether the handler's exception had exactly the given class. */
    public boolean is(Class<? extends Throwable> type) {
        return exceptionClass.equals(type.getName());
    }

    /** The fully qualified class name of the handler's exception. */
    public String exceptionClass() {
        return exceptionClass;
    }

    /** The exception's message, truncated to 1,000 characters; empty if it had none. */
    public String reason() {
        return reason;
    }
}
