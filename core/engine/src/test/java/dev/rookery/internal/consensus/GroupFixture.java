package dev.rookery.internal.consensus;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a group of one kind of engine. */
public abstract class GroupFixture {
    protected TestGroup group;

    @TempDir
    protected Path directory;

    protected abstract String providerName();

    protected final TestGroup newGroup(int size) {
        EngineProvider provider = ServiceLoader.load(EngineProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(candidate -> candidate.name().equals(providerName()))
                .findAny()
                .orElseThrow();
        group = new TestGroup(provider, size, directory);
        return group;
    }

    /** Starts a group, and returns its leader. */
    protected final int start(int size) throws IOException {
        return newGroup(size).startAll().awaitLeader();
    }

    @AfterEach
    final void closeGroup() {
        group.close();
    }

    protected final Engine startAtLeader(int size) throws IOException {
        int leader = start(size);
        return group.engine(leader);
    }
}
