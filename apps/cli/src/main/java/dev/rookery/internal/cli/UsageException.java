package dev.rookery.internal.cli;

/** A wrong call or bad input. The command prints the message, without a stack trace, and exits with status 2. */
public final class UsageException extends RuntimeException {
    /** Takes one sentence that gives the cause and the cure. */
    public UsageException(String sentence) {
        super(sentence);
    }
}
