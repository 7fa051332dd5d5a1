package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.tls.Tls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Starts and closes a replica's engine, whether it is durable or in memory. */
final class EngineRunner<E extends Engine> {
    /** Completes once the engine has started. It is cancelled if the server stops before that. */
    final CompletableFuture<E> engine = new CompletableFuture<>();

    private final Class<E> type;
    private final EngineProvider provider;
    private final ClusterConfig config;
    private final Node self;
    private final @Nullable Tls tls;
    private final @Nullable DataDirectory directory;

    /** @param directory null for an in-memory engine */
    EngineRunner(
            Class<E> type,
            EngineProvider provider,
            ClusterConfig config,
            Node self,
            @Nullable Tls tls,
            @Nullable DataDirectory directory) {
        this.type = type;
        this.provider = provider;
        this.config = config;
        this.self = self;
        this.tls = tls;
        this.directory = directory;
    }

    /** The partition's replicas as the settings list them, which are the members of an in-memory engine. */
    List<Member> configuredMembers() {
        return config.nodes(self.partition()).stream()
                .map(node -> AddressBook.member(node, 0))
                .toList();
    }

    void start(List<Member> initialMembers, LogPosition snapshot, EngineListener host) {
        String group = NodeName.ofGroup(self.partition()) + " of " + config.name();
        EngineSettings settings = new EngineSettings(
                // No data directory checks an in-memory replica's settings, so the group's name includes them.
                directory == null ? group + " (" + SharedSettings.describe(config) + ")" : group,
                AddressBook.member(
                        self, directory == null ? 0 : directory.metadata().incarnation()),
                initialMembers,
                new SizeLimits(config.maxCommandBytes()).maxEntryBytes(),
                config.leaderTimeout(),
                directory == null ? null : directory.log(),
                snapshot,
                config.snapshotAfterBytes(),
                tls == null ? null : tls.engineCredentials(self.partition()));
        E started = null;
        try {
            started = type.cast(provider.start(settings, host));
            if (directory != null && directory.metadata().initialMembers().isEmpty()) {
                directory.started(initialMembers);
            }
            if (engine.complete(started)) {
                started = null;
            }
        } catch (BindException e) {
            throw ReplicaServer.portTaken(self, self.enginePort(), e);
        } catch (IOException e) {
            throw directory == null ? new UncheckedIOException(e) : directory.refusal(e);
        } finally {
            if (started != null) {
                // Cancelled first, since the loop may be waiting for the engine.
                engine.cancel(false);
                started.close();
            }
        }
    }

    /** Closes the engine, if it has started. */
    void close() {
        if (!engine.cancel(false)) {
            engine.join().close();
        }
    }
}
