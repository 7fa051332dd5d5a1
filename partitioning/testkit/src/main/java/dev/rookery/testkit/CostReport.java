package dev.rookery.testkit;

import dev.rookery.Command;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * What each kind of command cost in a run without faults, from {@link Simulation#costs}. A service gives the same
 * results on any cluster, so only these counts show a command that would be slow on several partitions, or under
 * contention. {@code toString} gives them as a table. Immutable. Only the library implements this interface.
 */
public interface CostReport {
    /** How often something happened to one command: on average, and at most. */
    record Count(double mean, int max) {}

    /** The commands of one class, whether users or timers sent them. Only the library implements this interface. */
    interface Kind {
        /** The class's wire name. */
        String name();

        /** How many such commands there were. */
        int commands();

        /** How many of them threw an exception, or did not run. */
        int failed();

        /** How many of them had several partitions. */
        int crossPartition();

        /** How many of them ran alone, for their footprint or for contended keys, or held up all writes as an audit does. */
        int alone();

        /** The runs of the handler. Where several partitions run it, the one with the most counts. */
        Count runs();

        /** The round trips between partitions, for objects and rows that were not sent ahead. */
        Count fetches();

        /** The round trips back through the log or the client, to be ordered again with more keys. */
        Count resends();
    }

    /** The kinds that the run had, by name. The workload's set-up and its check do not count. */
    List<Kind> kinds();

    /**
     * The commands of that class.
     *
     * @throws NoSuchElementException if the run had none
     */
    Kind of(Class<? extends Command<?>> type);
}
