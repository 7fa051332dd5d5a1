package dev.rookery;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some consecutive rows of a {@link Range}. A command may return it.
 *
 * @param next the cursor to give {@link Range#page} for the following page, or null if no row followed
 */
public record Page<N, R>(List<Row<N, R>> rows, @Nullable N next) {
    public Page {
        rows = List.copyOf(rows);
    }
}
