package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.admin.AdminClient;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.DurableSettings;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.FreePorts;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.environment.DivergedException;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.storage.MissingFileDetector;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.tls.Tls;
import java.io.IOException;
import java.net.BindException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link DurableEngine} on a replica's data directory, from its admission to the group on. */
final class DurableEngineRunner implements DurableStorage {
    private static final Logger LOG = LoggerFactory.getLogger(DurableEngineRunner.class);

    /** Complete once the engine has started. */
    final CompletableFuture<DurableEngine> engine = new CompletableFuture<>();

    private final EngineProvider.Durable provider;
    private final ClusterConfig config;
    private final Node self;
    private final @Nullable Tls tls;
    private final DataDirectory directory;
    /** Those that were opened for reading, so that none outlives the server. */
    private final Set<SnapshotFile> snapshots = ConcurrentHashMap.newKeySet();

    private volatile List<Member> founders;
    private volatile SnapshotFile.Access access = SnapshotFile.Access.DIRECT;
    private @Nullable Thread admission;
    private @Nullable MissingFileDetector missingFiles;

    DurableEngineRunner(EngineProvider.Durable provider, ClusterConfig config, Node self, @Nullable Tls tls) {
        this.tls = tls;
        this.provider = provider;
        this.config = config;
        this.self = self;
        this.directory = DataDirectory.open(config, self);
        this.founders = located(directory.metadata().founders());
    }

    /** Starts the engine: at once if it has a log, and otherwise when it has heard from the others. */
    void start(NettyLoop loop, LogPosition snapshot, EngineListener host) {
        if (founders.isEmpty()) {
            try {
                FreePorts.requireFree(self.host(), self.enginePort());
            } catch (BindException e) {
                throw ReplicaServer.portTaken(self, self.enginePort(), e);
            }
        } else {
            startEngine(snapshot, host);
        }
        ClusterBootstrap applicant =
                new ClusterBootstrap(new AdminClient(loop, config, loop::isStopped), config, self, incarnation(), host);
        admission = new Thread(
                () -> {
                    try {
                        if (founders.isEmpty()) {
                            founders = located(applicant.awaitFounders());
                            startEngine(snapshot, host);
                        }
                        applicant.awaitMembership();
                    } catch (RuntimeException | Error e) {
                        host.failed(e);
                    }
                },
                "rookery-" + self.name() + "-admission");
        admission.start();
    }

    void watchFiles(Problems problems) {
        missingFiles = new MissingFileDetector(self.name(), directory, engine, problems, config.leaderTimeout());
        missingFiles.start();
    }

    /** See {@link Replica#membersChanged}. */
    GroupConfiguration versioned(GroupConfiguration configuration) {
        GroupConfiguration first = new GroupConfiguration(0, founders);
        return first.has(incarnation())
                        && configuration.members().stream().allMatch(member -> first.has(member.incarnation()))
                ? new GroupConfiguration(0, configuration.members())
                : configuration;
    }

    /** For the snapshots that are opened from now on. */
    void readThrough(SnapshotFile.Access next) {
        access = next;
    }

    SnapshotFile newSpool() {
        return directory.newSpool();
    }

    void stoppedBy(DivergedException fault) {
        try {
            directory.markDiverged(String.valueOf(fault.getMessage()));
        } catch (IOException e) {
            LOG.warn("{} could not note its divergence: {}", self.name(), e.toString());
        }
    }

    /** Once the loop has stopped. */
    void closeEngine() throws InterruptedException {
        if (missingFiles != null) {
            missingFiles.stop();
        }
        engine.cancel(false);
        if (admission != null) {
            admission.join();
        }
        if (!engine.isCancelled()) {
            engine.join().close();
        }
    }

    /** Once nothing writes any more. */
    void closeDirectory() {
        snapshots.forEach(SnapshotFile::closeNow);
        directory.close();
    }

    @Override
    public @Nullable Stored openSnapshot() {
        snapshots.removeIf(SnapshotFile::isClosed);
        Stored stored = directory.openSnapshot();
        if (stored != null) {
            SnapshotFile blocks = (SnapshotFile) stored.blocks();
            blocks.accessThrough(access);
            snapshots.add(blocks);
        }
        return stored;
    }

    @Override
    public void keep(SnapshotBlocks snapshot, LogPosition at) {
        directory.keep((SnapshotFile) snapshot, at.position());
        engine.join().compact(at);
    }

    @Override
    public long incarnation() {
        return directory.metadata().incarnation();
    }

    @Override
    public boolean hasFormat1() {
        return directory.metadata().format() == 1;
    }

    @Override
    public boolean hasLog() {
        return !directory.metadata().founders().isEmpty();
    }

    @Override
    public CompletableFuture<Long> readIndex() {
        return engine.thenCompose(DurableEngine::readIndex);
    }

    @Override
    public CompletableFuture<Void> changeMembers(int leaving, @Nullable Member joining) {
        return ifStarted(started -> started.changeMembers(leaving, joining));
    }

    @Override
    public CompletableFuture<Void> transferLeadership(int replica) {
        return ifStarted(started -> started.transferLeadership(replica));
    }

    private CompletableFuture<Void> ifStarted(Function<DurableEngine, CompletableFuture<Void>> action) {
        return engine.isDone()
                ? engine.thenCompose(action)
                : CompletableFuture.failedFuture(new IOException("It does not lead."));
    }

    private void startEngine(LogPosition snapshot, EngineListener host) {
        DurableSettings settings = new DurableSettings(
                NodeName.ofGroup(self.partition()) + " of " + config.name(),
                AddressBook.member(self, incarnation()),
                founders,
                new SizeLimits(config.maxCommandBytes()).maxEntryBytes(),
                config.leaderTimeout(),
                directory.log(),
                snapshot,
                config.snapshotAfterBytes(),
                tls == null ? null : tls.within(self.partition()));
        DurableEngine started = null;
        try {
            started = provider.start(settings, host);
            if (directory.metadata().founders().isEmpty()) {
                directory.started(founders);
            }
            if (engine.complete(started)) {
                started = null;
            }
        } catch (BindException e) {
            throw ReplicaServer.portTaken(self, self.enginePort(), e);
        } catch (IOException e) {
            throw directory.refusal(e);
        } finally {
            if (started != null) {
                // First, since the loop may be waiting for it.
                engine.cancel(false);
                started.close();
            }
        }
    }

    /**
     * A founder's settings say where the founders are now, so a partition can be moved while it is stopped. A replica that
     * came later believes the group: a member may have been replaced since its settings were written.
     */
    private List<Member> located(List<Member> members) {
        if (!new GroupConfiguration(0, members).has(incarnation())) {
            return members;
        }
        return members.stream()
                .map(member -> config.nodes(self.partition()).stream()
                        .filter(node -> node.replica() == member.replica())
                        .findFirst()
                        .map(node -> AddressBook.member(node, member.incarnation()))
                        .orElse(member))
                .toList();
    }
}
