package dev.rookery.internal.admin.backup;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.ListKeys;
import dev.rookery.NotRunException;
import dev.rookery.RookeryException;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.ChunkedObject;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * Loads a backup into an empty cluster through its logs, so that neither the engine nor the number of partitions
 * matters. The cluster serves no other command meanwhile. Loading an object is idempotent, so an interrupted restore
 * can simply be run again.
 */
public final class BackupLoader {
    private static final int MAX_OPEN = 32;
    private static final int TARGET_BYTES = 128 << 10;
    /** An upper bound on the encoding overhead of a command, and of each object in it. */
    private static final int SLACK_BYTES = 32;

    private static final class Batch {
        final List<String> keys = new ArrayList<>();
        final Encoder content = new Encoder();
        int bytes = SLACK_BYTES;
    }

    private final ClientRuntime client;
    private final Placement placement;
    private final int maxCommandBytes;
    private final long token;
    private final Map<Integer, Batch> byOwner = new HashMap<>();
    private final Queue<Supplier<Outcome>> open = new ArrayDeque<>();
    private long objects;

    private BackupLoader(ClientRuntime client, Placement placement, int maxCommandBytes, long token) {
        this.client = client;
        this.placement = placement;
        this.maxCommandBytes = maxCommandBytes;
        this.token = token;
    }

    /** As {@link dev.rookery.Admin#restore}. */
    public static long load(ClusterConfig config, StateMachine machine, Path file, Duration timeout) {
        CommandExecutor executor = new CommandExecutor(machine, new SizeLimits(config.maxCommandBytes()));
        Placement placement = Placement.initial(machine.oracle(), config);
        BackupConverter checked = new BackupConverter(executor, (key, name, encoded) -> requirePlace(placement, key));
        BackupFile.Header header = check(checked, file);
        if (header.fencedCluster().equals(config.name())) {
            throw new IllegalArgumentException(file + " was recovered from a cluster that had the name " + config.name()
                    + " too, whose nodes and clients could come back; restore it into a cluster of another name.");
        }
        ClientRuntime client =
                new ClientRuntime(config, machine.oracle(), timeout, SizeLimits.MAX_OPEN_CALLS, false, false);
        try {
            return new BackupLoader(client, placement, config.maxCommandBytes(), header.token())
                    .load(executor, file, checked.keptFields());
        } catch (RookeryException e) {
            throw new IllegalStateException("The restore was interrupted, and can be run again: " + e.getMessage(), e);
        } finally {
            client.close();
        }
    }

    /** Checks the schemas, and decodes and places every object in the file, before the cluster is changed. */
    private static BackupFile.Header check(BackupConverter converter, Path file) {
        try {
            return BackupFile.read(file, converter);
        } catch (ReplicaFatalError e) {
            throw new IllegalArgumentException(
                    file + " is a backup of another service, or of another version ("
                            + MessageText.line(String.valueOf(e.getMessage())) + ")",
                    e);
        }
    }

    private static void requirePlace(Placement placement, String key) {
        try {
            placement.owner(key);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "The service's oracle cannot place the backup's key " + MessageText.quote(key) + ": "
                            + MessageText.line(MessageText.truncate(e.toString(), 300)),
                    e);
        }
    }

    private long load(CommandExecutor executor, Path file, ByteSlice keptFields) {
        if (!isBegun()) {
            requireEmpty(() -> {});
            confirm(client.send(
                    BackupCommandType.BEGIN_RESTORE.envelope(token, Footprint.readsEverything(), keptFields)));
            // A client may have written in between.
            requireEmpty(this::end);
        }
        BackupFile.read(file, new BackupConverter(executor, this::add));
        List.copyOf(byOwner.keySet()).forEach(this::flush);
        open.forEach(BackupLoader::confirm);
        end();
        return objects;
    }

    /** Whether an earlier restore of this backup was interrupted. */
    private boolean isBegun() {
        return client.send(BackupCommandType.LOAD.envelope(token)).get().kind() == Outcome.Kind.DONE;
    }

    private void requireEmpty(Runnable otherwise) {
        List<String> keys = client.call(new ListKeys("", 1));
        if (!keys.isEmpty()) {
            otherwise.run();
            throw new IllegalArgumentException("The cluster is not empty, as it has the key "
                    + MessageText.quote(keys.get(0)) + "; restore into a new cluster.");
        }
    }

    private void end() {
        confirm(client.send(BackupCommandType.END_RESTORE.envelope(token)));
    }

    private void add(String key, String name, ByteSlice encoded) {
        objects++;
        // The key is in the footprint too.
        int keyBytes = 2 * new Encoder().text(key).text(name).size() + SLACK_BYTES;
        int room = Math.max(1, maxCommandBytes - SLACK_BYTES - keyBytes);
        if (encoded.length() > room) {
            addInChunks(key, name, encoded, room);
            return;
        }
        int owner = placement.owner(key);
        int bytes = keyBytes + encoded.length();
        Batch full = byOwner.get(owner);
        if (full != null && full.bytes + bytes > Math.min(TARGET_BYTES, maxCommandBytes)) {
            flush(owner);
        }
        Batch batch = byOwner.computeIfAbsent(owner, unused -> new Batch());
        batch.keys.add(key);
        batch.bytes += bytes;
        ChunkedObject.write(batch.content, key, name, 0, true, encoded);
    }

    private void addInChunks(String key, String name, ByteSlice encoded, int room) {
        for (int index = 0, at = 0; at < encoded.length(); index++, at += room) {
            int length = Math.min(room, encoded.length() - at);
            Encoder content = new Encoder();
            ByteSlice piece = new ByteSlice(encoded.array(), encoded.offset() + at, length);
            ChunkedObject.write(content, key, name, index, at + length == encoded.length(), piece);
            confirm(client.send(BackupCommandType.LOAD.envelope(token, Footprint.writes(key), content.done())));
        }
    }

    private void flush(int owner) {
        Batch batch = requireNonNull(byOwner.remove(owner));
        open.add(client.send(
                BackupCommandType.LOAD.envelope(token, Footprint.writes(batch.keys), batch.content.done())));
        if (open.size() > MAX_OPEN) {
            confirm(open.remove());
        }
    }

    private static void confirm(Supplier<Outcome> call) {
        Outcome outcome = call.get();
        if (outcome.kind() != Outcome.Kind.DONE) {
            throw new NotRunException(outcome.reason());
        }
    }
}
