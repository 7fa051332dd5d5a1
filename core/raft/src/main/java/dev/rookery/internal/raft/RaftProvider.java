package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.StoredLog;
import java.io.IOException;
import java.nio.file.Path;

/** The engine {@code raft}. */
public final class RaftProvider implements EngineProvider.Durable {
    @Override
    public String name() {
        return "raft";
    }

    @Override
    public String guarantees() {
        return "Data is kept on disk, and a reply leaves only when a majority of the replicas has synced its command.";
    }

    @Override
    public DurableEngine start(EngineSettings settings, EngineListener host) throws IOException {
        return RaftEngine.start(settings, host);
    }

    @Override
    public StoredLog read(Path directory, LogPosition snapshot, int maxEntryBytes, StoredLog.Visitor visitor)
            throws IOException {
        return OfflineLogReader.read(directory, snapshot, maxEntryBytes, visitor);
    }
}
