package dev.rookery.internal.raft;

import dev.rookery.internal.engine.DurableEngine;
import dev.rookery.internal.engine.DurableSettings;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.engine.EngineProvider;
import java.io.IOException;

/** The engine {@code raft}. */
public final class RaftProvider implements EngineProvider.Durable {
    @Override
    public String name() {
        return "raft";
    }

    @Override
    public String promise() {
        return "Data is kept on disk, and a reply leaves only when a majority of the replicas has synced its command.";
    }

    @Override
    public DurableEngine start(DurableSettings settings, EngineHost host) throws IOException {
        return RaftEngine.start(settings, host);
    }
}
