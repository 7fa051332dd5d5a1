package dev.rookery.internal.consensus;

import java.io.IOException;
import java.nio.file.Path;

/** Starts engines of one kind. Found with {@link java.util.ServiceLoader}. */
public interface EngineProvider {
    /** The name by which settings choose it. */
    String name();

    /** What it promises and what it does not, in a sentence or two for a server's first log lines. */
    String promise();

    /** Of engines that keep nothing through a restart, and whose members are fixed. */
    interface InMemory extends EngineProvider {
        /**
         * Binds the engine's port and joins the group in the background.
         *
         * @throws IOException if the port cannot be bound; nothing is left running
         */
        Engine start(EngineSettings settings, EngineListener host) throws IOException;
    }

    /** Of engines that can also outlast replicas that lie. */
    interface Byzantine extends EngineProvider {
        /** One replica's end of its group's log. The incarnation is drawn by chance at each start. */
        ByzantineConsensus agree(int self, int size, long incarnation, ByzantineConsensus.Host host);
    }

    /** Of engines that keep their log on disk. */
    interface Durable extends EngineProvider {
        /**
         * Opens the log, binds the engine's port and joins the group in the background.
         *
         * @throws IOException if either fails; nothing is left running
         */
        DurableEngine start(DurableSettings settings, EngineListener host) throws IOException;

        /**
         * Reads the log of a stopped replica as far as it is sound, and changes no file. The visitor also gets the entries that are
         * left from before the snapshot, among which there may be gaps.
         */
        StoredLog read(Path directory, LogPosition snapshot, int maxEntryBytes, StoredLog.Visitor visitor)
                throws IOException;
    }
}
