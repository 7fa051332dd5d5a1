package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.admin.AdminClient;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.FreePorts;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.LogRetention;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.SnapshotOutput;
import dev.rookery.internal.monitor.FillMonitor;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.storage.DiskStore;
import dev.rookery.internal.storage.FreeSpaceMonitor;
import dev.rookery.internal.storage.MissingFileDetector;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.tls.Tls;
import java.io.IOException;
import java.net.BindException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a {@link DurableEngine} on a replica's data directory, and gets the replica admitted to its group. */
final class DurableEngineRunner implements DurableStorage {

    final EngineRunner<DurableEngine> runner;

    private final CompletableFuture<DurableEngine> engine;
    private final ClusterConfig config;
    private final Node self;

    private final DataDirectory directory;
    private final FreeSpaceMonitor freeSpace;
    private final SnapshotStorage saved;

    private volatile List<Member> initialMembers;

    private @Nullable Thread bootstrapThread;
    private @Nullable MissingFileDetector missingFiles;

    DurableEngineRunner(
            EngineProvider.Durable provider,
            ClusterConfig config,
            Node self,
            @Nullable Tls tls,
            DataDirectory directory,
            SnapshotStorage saved) {

        this.config = config;
        this.self = self;
        this.directory = directory;
        this.saved = saved;
        this.freeSpace = new FreeSpaceMonitor(self.name(), directory.root());
        this.runner = new EngineRunner<>(DurableEngine.class, provider, config, self, tls, directory);
        this.engine = runner.engine;
        this.initialMembers = withConfiguredAddresses(directory.metadata().initialMembers());
    }

    /** Starts the engine: at once if it has a log, and otherwise once the peers have said who the members are. */
    void start(NettyLoop loop, LogPosition snapshot, EngineListener host) {
        freeSpace.start();
        if (initialMembers.isEmpty()) {
            try {
                FreePorts.requireFree(self.host(), self.enginePort());
            } catch (BindException e) {
                throw ReplicaServer.portTaken(self, self.enginePort(), e);
            }
        } else {
            runner.start(initialMembers, snapshot, host);
        }
        ClusterBootstrap bootstrap =
                new ClusterBootstrap(new AdminClient(loop, config, loop::isStopped), config, self, incarnation(), host);
        bootstrapThread = new Thread(
                () -> {
                    try {
                        if (initialMembers.isEmpty()) {
                            initialMembers = withConfiguredAddresses(bootstrap.awaitInitialMembers());
                            runner.start(initialMembers, snapshot, host);
                        }
                        bootstrap.awaitMembership();
                    } catch (RuntimeException | Error e) {
                        host.failed(e);
                    }
                },
                "rookery-" + self.name() + "-admission");
        bootstrapThread.start();
    }

    void watchFiles(Problems problems) {
        missingFiles = new MissingFileDetector(self.name(), directory, engine, problems, config.leaderTimeout());
        missingFiles.start();
    }

    /**
     * Gives version 0 to a configuration of initial members only, if this replica is one. See {@code
     * Replica.membersChanged}.
     */
    GroupConfiguration versioned(GroupConfiguration configuration) {
        GroupConfiguration first = new GroupConfiguration(0, initialMembers);
        return first.has(incarnation())
                        && configuration.members().stream().allMatch(member -> first.has(member.incarnation()))
                ? new GroupConfiguration(0, configuration.members())
                : configuration;
    }

    SnapshotFile newSpool() {
        return directory.newSnapshotFile();
    }

    /** Ends the threads that start and watch the engine. Call it once the loop has stopped. */
    void stopThreads() throws InterruptedException {
        freeSpace.stop();
        if (missingFiles != null) {
            missingFiles.stop();
        }
        engine.cancel(false);
        if (bootstrapThread != null) {
            bootstrapThread.join();
        }
    }

    /** Closes the snapshots and the directory. Call it once nothing writes any more. */
    void closeDirectory() {
        saved.close();
        directory.close();
    }

    @Override
    public @Nullable Stored openSnapshot(long minPosition) {
        return saved.openSnapshot(minPosition);
    }

    @Override
    public boolean takesCheckpoints() {
        return ReplicaStoreFactory.usesDisk(config, self);
    }

    @Override
    public boolean hasCheckpoint() {
        return directory.saved().hasCheckpoint();
    }

    @Override
    public @Nullable Reopened openCheckpoint() {
        return takesCheckpoints() ? saved.openCheckpoint() : null;
    }

    @Override
    public SnapshotOutput newCheckpoint(LogPosition at, KeyValueStore entries) {
        return saved.newCheckpoint(
                at,
                (DiskStore) entries,
                () -> engine.join()
                        .compact(at, retention(config.snapshotAfterBytes(), entries.usedBytes(), freeBytes())));
    }

    /**
     * Checkpoints come too often to measure the log by, and a rebuild takes a time that follows the state's size. What
     * is kept for a follower must fit beside the disk's reserve, which does not count it.
     */
    static LogRetention retention(long snapshotAfterBytes, long usedBytes, long freeBytes) {
        long wantedBytes = 2 * Math.max(snapshotAfterBytes, usedBytes);
        long spareBytes = freeBytes - FillMonitor.diskReserveBytes(usedBytes, snapshotAfterBytes, true);
        return new LogRetention(snapshotAfterBytes, Math.max(snapshotAfterBytes, Math.min(wantedBytes, spareBytes)));
    }

    @Override
    public void keep(SnapshotBlocks snapshot, LogPosition at) {
        saved.keep((SnapshotFile) snapshot, at);
        engine.join().compact(at, LogRetention.NONE);
    }

    @Override
    public long freeBytes() {
        return freeSpace.freeBytes();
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
        return !directory.metadata().initialMembers().isEmpty();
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

    /**
     * An initial member takes the initial members' addresses from its settings, so a partition can be moved while it is
     * stopped. A replica that joined later keeps the group's addresses: a member may have been replaced since its
     * settings were written.
     */
    private List<Member> withConfiguredAddresses(List<Member> members) {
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
