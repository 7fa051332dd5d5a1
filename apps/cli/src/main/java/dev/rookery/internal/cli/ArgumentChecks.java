package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Turns the library's rejection of a value into a {@link UsageException}. */
public final class ArgumentChecks {
    private ArgumentChecks() {}

    /**
     * Runs an action on user input, and rethrows its {@link IllegalArgumentException} as a usage error with the same
     * message.
     */
    static <T> T checked(Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    public static ClusterConfig config(Path file) {
        try {
            return checked(() -> ClusterConfig.load(file));
        } catch (UncheckedIOException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    public static int inRange(String option, int value, int least, int most) {
        if (value < least || value > most) {
            throw new UsageException(option + " must be between " + least + " and " + most + ", not " + value + ".");
        }
        return value;
    }
}
