package dev.rookery;

import java.util.List;

/**
 * Converts an object that an earlier version of a service stored into rows of a {@link Table}; see {@link
 * StateMachine#migrates}. Every replica calls it, on any thread and perhaps more than once for an object, so its result
 * must depend on its arguments alone.
 *
 * @param <O> the class of the old object
 * @param <N> the type of a row's name
 * @param <R> the class of a row
 */
@FunctionalInterface
public interface RowMigration<O, N, R> {
    /**
     * The rows that replace the object, under the same key.
     *
     * @param name the object's name, which is empty for the key's own object
     */
    List<Row<N, R>> rows(String key, String name, O old);
}
