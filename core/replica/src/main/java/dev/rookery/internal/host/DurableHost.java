package dev.rookery.internal.host;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.engine.DurableEngine;
import dev.rookery.internal.engine.DurableSettings;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.engine.EngineProvider;
import dev.rookery.internal.engine.Member;
import dev.rookery.internal.engine.Ports;
import dev.rookery.internal.engine.Roster;
import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.netty.Tls;
import dev.rookery.internal.replica.DivergedException;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.replica.Problems;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Limits;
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
final class DurableHost implements Durability {
    private static final Logger LOG = LoggerFactory.getLogger(DurableHost.class);

    /** Complete once the engine has started. */
    final CompletableFuture<DurableEngine> engine = new CompletableFuture<>();

    private final EngineProvider.Durable provider;
    private final ClusterConfig config;
    private final Node self;
    private final @Nullable Tls tls;
    private final DataDirectory directory;
    /** Those that were opened for reading, so that none outlives the server. */
    private final Set<FileSpool> snapshots = ConcurrentHashMap.newKeySet();

    private volatile List<Member> founders;
    private volatile FileSpool.Access access = FileSpool.Access.DIRECT;
    private @Nullable Thread admission;
    private @Nullable MissingFileDetector missingFiles;

    DurableHost(EngineProvider.Durable provider, ClusterConfig config, Node self, @Nullable Tls tls) {
        this.tls = tls;
        this.provider = provider;
        this.config = config;
        this.self = self;
        this.directory = DataDirectory.open(config, self);
        this.founders = located(directory.identity().founders());
    }

    /** Starts the engine: at once if it has a log, and otherwise when it has heard from the others. */
    void start(NettyLoop loop, Checkpoint snapshot, EngineHost host) {
        if (founders.isEmpty()) {
            try {
                Ports.requireFree(self.host(), self.enginePort());
            } catch (BindException e) {
                throw ReplicaHost.portTaken(self, self.enginePort(), e);
            }
        } else {
            startEngine(snapshot, host);
        }
        Admission applicant =
                new Admission(new Operator(loop, config, loop::isStopped), config, self, incarnation(), host);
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
    Roster versioned(Roster roster) {
        Roster first = new Roster(0, founders);
        return first.has(incarnation()) && roster.members().stream().allMatch(member -> first.has(member.incarnation()))
                ? new Roster(0, roster.members())
                : roster;
    }

    /** For the snapshots that are opened from now on. */
    void readThrough(FileSpool.Access next) {
        access = next;
    }

    FileSpool newSpool() {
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
        snapshots.forEach(FileSpool::closeNow);
        directory.close();
    }

    @Override
    public @Nullable Stored openSnapshot() {
        snapshots.removeIf(FileSpool::isClosed);
        Stored stored = directory.openSnapshot();
        if (stored != null) {
            FileSpool blocks = (FileSpool) stored.blocks();
            blocks.accessThrough(access);
            snapshots.add(blocks);
        }
        return stored;
    }

    @Override
    public void keep(Spool snapshot, Checkpoint at) {
        directory.keep((FileSpool) snapshot, at.position());
        engine.join().compact(at);
    }

    @Override
    public long incarnation() {
        return directory.identity().incarnation();
    }

    @Override
    public boolean hasFormat1() {
        return directory.identity().format() == 1;
    }

    @Override
    public boolean hasLog() {
        return !directory.identity().founders().isEmpty();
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

    private void startEngine(Checkpoint snapshot, EngineHost host) {
        DurableSettings settings = new DurableSettings(
                NodeName.ofGroup(self.partition()) + " of " + config.name(),
                AddressBook.member(self, incarnation()),
                founders,
                new Limits(config.maxCommandBytes()).maxEntryBytes(),
                config.leaderTimeout(),
                directory.log(),
                snapshot,
                config.snapshotAfterBytes(),
                tls == null ? null : tls.within(self.partition()));
        DurableEngine started = null;
        try {
            started = provider.start(settings, host);
            if (directory.identity().founders().isEmpty()) {
                directory.started(founders);
            }
            if (engine.complete(started)) {
                started = null;
            }
        } catch (BindException e) {
            throw ReplicaHost.portTaken(self, self.enginePort(), e);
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
        if (!new Roster(0, members).has(incarnation())) {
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
