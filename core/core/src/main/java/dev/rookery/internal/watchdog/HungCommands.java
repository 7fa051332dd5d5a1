package dev.rookery.internal.watchdog;

import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The types of command that have hung on a replica's loop. Workers run them from then on, where they block only their own keys. A
 * file keeps them through the restart, which would otherwise hang at the same command. Thread-safe.
 */
public final class HungCommands {
    private static final Logger LOG = LoggerFactory.getLogger(HungCommands.class);
    private static final String FILE = "hung-commands";

    /** Bounded by the number of the service's command types. */
    private final Set<String> types = ConcurrentHashMap.newKeySet();

    private final @Nullable Path file;

    /** @param directory the replica's, or null if it has none */
    public HungCommands(@Nullable Path directory) {
        file = directory == null ? null : directory.resolve(FILE);
        try {
            if (file != null && Files.exists(file)) {
                types.addAll(Files.readAllLines(file));
            }
        } catch (IOException e) {
            LOG.warn("{} cannot be read, and is ignored: {}", file, DurableFiles.reason(e));
        }
    }

    public boolean contains(String type) {
        return !types.isEmpty() && types.contains(type);
    }

    public synchronized void add(String type) {
        try {
            if (types.add(type) && file != null) {
                DurableFiles.write(file, (String.join("\n", types) + "\n").getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            LOG.warn("{} cannot be written: {}", file, DurableFiles.reason(e));
        }
    }
}
