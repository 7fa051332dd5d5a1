package dev.rookery.internal.cli;

/**
 * An invalid command line or invalid input. The command prints the message, without a stack trace, and exits with
 * status 2.
 */
public final class UsageException extends RuntimeException {
    /** Takes one sentence that gives the cause and the fix. */
    public UsageException(String sentence) {
        super(sentence);
    }
}
