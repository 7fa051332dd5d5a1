package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Where the library's refusal of a value becomes a wrong call. */
public final class ArgumentChecks {
    private ArgumentChecks() {}

    /** Runs a step that takes in what the user gave, and whose exceptions carry a sentence about it. */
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
