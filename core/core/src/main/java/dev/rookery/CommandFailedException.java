package dev.rookery;

import java.util.List;
import java.util.Optional;

/**
 * The handler threw, {@linkplain BrokenRuleException broke a rule}, or would have grown a
 * {@linkplain StoreFullException full store}. Its writes were undone. The stack trace starts with the source location in
 * the service where that happened, if the replica knew it.
 */
public sealed class CommandFailedException extends RookeryException permits BrokenRuleException, StoreFullException {
    private final String exceptionClass;
    private final List<String> superclasses;
    private final String reason;

    public CommandFailedException(String exceptionClass, String reason) {
        this(exceptionClass, List.of(), reason);
    }

    /** @param superclasses the names of the superclasses of the handler's exception */
    public CommandFailedException(String exceptionClass, List<String> superclasses, String reason) {
        super(reason.isEmpty() ? exceptionClass : exceptionClass + ": " + reason);
        this.exceptionClass = exceptionClass;
        this.superclasses = List.copyOf(superclasses);
        this.reason = reason;
    }

    /** For a failure that the library has caused, whose class is the subclass itself. */
    CommandFailedException(String reason) {
        super(reason);
        this.exceptionClass = getClass().getName();
        this.superclasses = List.of();
        this.reason = reason;
    }

    /**
     * Whether the handler's exception had the given class, or a subclass of it. A {@link BrokenRuleException} and a {@link
     * StoreFullException} are not the handler's, and match only their own classes.
     */
    public boolean is(Class<? extends Throwable> type) {
        return exceptionClass.equals(type.getName())
                || superclasses.contains(type.getName())
                || (type == Throwable.class && getClass() == CommandFailedException.class);
    }

    /**
     * A copy of the handler's exception with its fields, if the command {@linkplain FailsWith declares} it and it has the
     * given class. The copy is also this exception's cause.
     */
    public <E extends Exception> Optional<E> as(Class<E> type) {
        return Optional.ofNullable(getCause()).filter(type::isInstance).map(type::cast);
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
