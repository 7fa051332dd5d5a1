package dev.rookery.internal.raft;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.engine.DurableEngine;
import dev.rookery.internal.engine.DurableSettings;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.engine.EngineProvider;
import dev.rookery.internal.engine.StoredLog;
import java.io.IOException;
import java.nio.file.Path;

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

    @Override
    public StoredLog read(Path directory, Checkpoint snapshot, int maxEntryBytes, StoredLog.Visitor visitor)
            throws IOException {
        return OfflineLogReader.read(directory, snapshot, maxEntryBytes, visitor);
    }
}
