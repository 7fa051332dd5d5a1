package dev.rookery.internal.engine;

import java.io.IOException;

/** Starts engines of one kind. Found with {@link java.util.ServiceLoader}. */
public interface EngineProvider {
    /** The name by which settings choose it. */
    String name();

    /** What it promises and what it does not, in a sentence or two for a server's first log lines. */
    String promise();

    /**
     * Binds the engine's port and joins the group in the background.
     *
     * @throws IOException if the port cannot be bound; nothing is left running
     */
    Engine start(EngineSettings settings, EngineHost host) throws IOException;
}
