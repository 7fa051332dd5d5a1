package dev.rookery.internal.consensus;

import java.io.IOException;
import java.nio.file.Path;

/**
 * Starts engines of one kind. Found with {@link java.util.ServiceLoader}. Unless the provider is {@link Durable}, its engines
 * keep everything in memory and have fixed members.
 */
public interface EngineProvider {
    /** The name by which settings choose this engine. */
    String name();

    /** What the engine guarantees and what it does not, in a sentence or two for a server's first log lines. */
    String guarantees();

    /**
     * Opens the engine's log if it has one, binds its port, and joins the group in the background.
     *
     * @throws IOException if the log cannot be opened or the port cannot be bound; nothing is left running
     */
    Engine start(EngineSettings settings, EngineListener host) throws IOException;

    /** A provider of engines that keep their log on disk. */
    interface Durable extends EngineProvider {
        @Override
        DurableEngine start(EngineSettings settings, EngineListener host) throws IOException;

        /**
         * Reads the log of a stopped replica as far as it is intact, and changes no file. The visitor also gets the entries that
         * remain from before the snapshot, which may have gaps.
         */
        StoredLog read(Path directory, LogPosition snapshot, int maxEntryBytes, StoredLog.Visitor visitor)
                throws IOException;
    }
}
