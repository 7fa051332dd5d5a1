package dev.rookery.internal.cli;

import java.util.Objects;

/** An expected failure of a valid command line. The command prints the message, and exits with status 1. */
final class CliException extends RuntimeException {
    CliException(String sentence) {
        super(sentence);
    }

    /** Wraps an exception of the library, whose message is already written for users. */
    static CliException of(Throwable cause) {
        return new CliException(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
    }
}
