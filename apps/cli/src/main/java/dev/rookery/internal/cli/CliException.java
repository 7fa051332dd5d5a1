package dev.rookery.internal.cli;

import java.util.Objects;

/** An expected failure of a call that was in order. The command prints the sentence, and exits with status 1. */
final class CliException extends RuntimeException {
    CliException(String sentence) {
        super(sentence);
    }

    /** For an exception of the library, whose message is already such a sentence. */
    static CliException of(Throwable cause) {
        return new CliException(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
    }
}
