package dev.rookery.internal.cli;

/** A wrong call or bad input. The command prints the message, without a stack trace, and exits with status 2. */
public final class BadCall extends RuntimeException {
    /** Takes one sentence that gives the cause and the cure. */
    public BadCall(String sentence) {
        super(sentence);
    }
}
