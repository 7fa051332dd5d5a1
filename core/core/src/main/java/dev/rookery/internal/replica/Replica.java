package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementKind;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.divergence.MajorityComparison;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.release.StartupSchemaCheck;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.routing.SinglePartitionRouter;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.capture.SnapshotScheduler;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.transport.Link;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One replica's life cycle: it follows the engine's leader, and holds the present {@link PartitionState}. A {@link
 * RequestHandler} serves its connections, and {@link ReplicaSnapshots} loads and saves its state. For the event loop
 * only, unless a method says otherwise.
 */
public final class Replica {

    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

    private static final Optional<RoutingProvider> ROUTING_PROVIDER = ServiceLoader.load(
                    RoutingProvider.class, Replica.class.getClassLoader())
            .findFirst();

    private final Node self;
    private final Environment environment;
    private final CommandExecutor executor;
    private final Placement initial;
    final RemoteKeySampleCheck oracleSurvey;
    private final Function<ReplicatedState, Routing> routings;
    private final AddressBook book;
    private final ReplicaContext context;
    private final Membership membership;
    private final PeerMonitor peers;
    private final StartupSchemaCheck start;
    private final @Nullable ByzantineFrontEnd frontEnd;
    private final RequestHandler requests;
    private final ReplicaRepair repair;
    final ReplicaSnapshots snapshots;
    /** Volatile, so that the watchdog's and the host's threads can inspect it. */
    private volatile PartitionState partition;
    /** False while the replica fetches or loads a snapshot. */
    private boolean stateLoaded = true;

    private boolean draining;

    private int leader = EngineListener.NO_LEADER;

    public Replica(ClusterConfig config, Node self, StateMachine machine, Environment environment) {
        this(config, self, machine, environment, null);
    }

    /** @param frontEnd present in Byzantine mode, and only then */
    public Replica(
            ClusterConfig config,
            Node self,
            StateMachine machine,
            Environment environment,
            @Nullable ByzantineFrontEnd frontEnd) {
        if ((config.faults() == Faults.BYZANTINE) != (frontEnd != null)) {
            throw new IllegalArgumentException("Byzantine mode runs on real servers only.");
        }
        this.frontEnd = frontEnd;
        this.self = self;
        this.environment = environment;
        this.book = new AddressBook(config);
        this.context = new ReplicaContext(config, self, environment, book);
        this.membership = new Membership(config, self, environment, book);
        boolean isOracle = self.partition() == Node.ORACLE;
        StateMachine own = isOracle ? partitioning().newOracle() : machine;
        this.executor =
                new CommandExecutor(own, new SizeLimits(config.maxCommandBytes()), environment.skippedCommands());

        PartitioningOracle oracle = own.oracle();
        this.initial = Placement.initial(oracle, config);
        this.oracleSurvey = new RemoteKeySampleCheck(
                context,
                initial,
                executor.build(),
                () -> partition.release.isStandby(),
                () -> partition.release.update());
        this.start = new StartupSchemaCheck(executor, oracleSurvey::allowsActivation);
        if (isOracle) {
            this.routings = state -> partitioning().startOracle(context, state, machine);
        } else if (hasPartitioning(config)) {
            this.routings = state -> partitioning().start(context, state);
        } else {
            this.routings = state -> () -> new SinglePartitionRouter(state.dispatcher(), state.currentPlacement());
        }
        this.peers = new PeerMonitor(config, self, environment, book, () -> partition.reporter);
        this.requests = new RequestHandler(this, context, membership, peers, frontEnd);
        this.repair = new ReplicaRepair(this, context, peers);
        this.snapshots = new ReplicaSnapshots(this, context, start, new LoadedStateCheck(context, oracle), repair);
        this.partition = newPartition(environment.newStore());
        membership.askWhetherRetired();
        if (frontEnd == null) {
            environment.loop().execute(peers::pollSoon);
            if (context.usesServiceOracle()) {
                oracleSurvey.start();
            }
            environment.loop().execute(new IdentityMonitor(context, membership, this::partition)::check);
        }
    }

    /** Accepts an incoming link, and returns the listener for its frames. */
    public Link.Listener accept(Link link) {
        return requests.accept(link);
    }

    /** As {@link EngineListener#deliver}, but it calls {@code onRead} in place of blocking. */
    public void deliver(LogPosition at, List<byte[]> entries, Runnable onRead) {
        repair.deliver(at, entries, onRead);
    }

    /** Whether the state agrees with the digests that it has been compared with, so that it may be served. */
    public boolean isConfirmed() {
        MajorityComparison majority = partition.majority;
        return partition.divergence.isConfirmed() && (majority == null || !majority.isInDoubt());
    }

    /** For a recovery: says that no more entries will come, so no task may wait for logged effects. */
    public void endOfLog() {
        partition.release.endOfLog();
    }

    /** The detector of the present copy of the state. */
    public DivergenceDetector divergence() {
        return partition.divergence;
    }

    /** Whether the replica has joined its partition, as its engine last said. */
    public boolean knowsLeader() {
        return leader != EngineListener.NO_LEADER;
    }

    /** Whether the replica is fetching or loading a snapshot. */
    public boolean isRestoring() {
        return !stateLoaded;
    }

    /** Whether another replica is known to be the leader. */
    public boolean follows() {
        return leader != EngineListener.NO_LEADER && leader != self.replica();
    }

    /** As {@link EngineListener#leaderChanged}. */
    public void leaderChanged(int replica) {
        if (replica != leader) {
            LOG.info(
                    "{} {}",
                    self.name(),
                    replica == EngineListener.NO_LEADER
                            ? "knows no leader"
                            : replica == self.replica()
                                    ? "leads"
                                    : "follows " + new NodeName(self.partition(), replica));
        }

        leader = replica;
        if (knowsLeader()) {
            environment.problems().clear(Problems.Kind.JOINING);
        }
        followLeader();
    }

    /** As {@link EngineListener#membersChanged}, but the version is 0 while the group has only its initial members. */
    public void membersChanged(GroupConfiguration configuration) {
        membership.changed(configuration);
        followLeader();
    }

    /** Loads the snapshot or opens the checkpoint on this replica's disk, if there is one. Call it before any delivery. */
    public CompletableFuture<LogPosition> recover() {
        return snapshots.recover();
    }

    /** As {@link EngineListener#restore}. It fails with an {@link IOException}, unless the replica must stop. */
    public CompletableFuture<LogPosition> restore(int peer, long minPosition) {
        return snapshots.restore(peer, minPosition);
    }

    /** Replaces the state with a snapshot that the caller has checked. */
    public CompletableFuture<LogPosition> restore(SnapshotBlocks snapshot) {
        return snapshots.restore(snapshot);
    }

    public ReplicaContext context() {
        return context;
    }

    /** The present copy of the state. Installing a snapshot replaces it. */
    public ReplicatedState state() {
        return partition.state;
    }

    /** The position of the last log entry that the sequencer has read. */
    public long position() {
        return partition.position();
    }

    /** The part of the {@link #status} that is cheap enough to read after every log entry. */
    public ReplicaStatus.QueueDepths queueDepths() {
        return partition.queueDepths();
    }

    public ReplicaStatus status() {
        return new ReplicaStatus(
                partition.leads(),
                isReady(),
                partition.position(),
                "",
                environment.problems().describe(),
                state().placement().epoch(),
                state().store().size(),
                partition.meter.read(),
                book.layout(),
                state().sessions().count(),
                requests.connections(),
                queueDepths(),
                new ReplicaStatus.BuildInfo(
                        executor.build(), state().activeBuild().id(), !isConfirmed(), repair.completed()),
                frontEnd == null ? membership.memberInfo() : null);
    }

    /**
     * Stops admitting commands if this replica leads, and marks it as not ready. Returns true once all admitted
     * commands have been answered; poll until then. Clients send further commands to the next leader.
     */
    public boolean drain() {
        draining = true;
        return partition.drain();
    }

    /** Whether the caller of {@link #drain} should go on polling though its timeout has passed. That ends by itself. */
    public boolean extendsDrain() {
        return partition.release.extendsDrain();
    }

    /**
     * Completes when the replica has read all entries that were committed before the call. Fails with an {@link
     * IOException} if that does not happen within a leader timeout.
     */
    public CompletableFuture<Void> catchUp() {
        return stateLoaded && leader != EngineListener.NO_LEADER && partition.reads != null && !repair.isAheadOfEngine()
                ? partition.reads.catchUp().thenRun(requireNonNull(partition.snapshotScheduler)::caughtUp)
                : CompletableFuture.failedFuture(new IOException("it is not ready"));
    }

    /**
     * Completes with the position of a snapshot on disk that covers all entries read so far, or fails with an {@link
     * IOException}.
     */
    public CompletableFuture<Long> saveSnapshot() {
        return snapshots.save();
    }

    /** Grows while a snapshot is written. For any thread. */
    public long snapshotProgress() {
        SnapshotScheduler snapshotScheduler = partition.snapshotScheduler;
        return snapshotScheduler == null ? 0 : snapshotScheduler.bytesWritten();
    }

    /** Whether a command has hung on this replica, but not on its peers, for so long that only a restart will help. */
    public boolean needsRestart() {
        return partition.stalls.needsRestart();
    }

    /** The task whose handler runs on the loop, or null. For any thread, but certain only if the loop hangs. */
    public @Nullable CommandTask runningOnLoop() {
        return partition.state.dispatcher().runningOnLoop();
    }

    /** The commands whose handlers run now. For any thread, once the loop has stopped. */
    public List<String> runningCommands() {
        return partition.state.dispatcher().unfinishedTasks().stream()
                .filter(CommandTask::isRunning)
                .map(CommandTask::describe)
                .toList();
    }

    /** Stops the workers. For any thread, once the loop has stopped. */
    public void close() {
        partition.state.dispatcher().close();
    }

    public Routing routing() {
        return partition.routing;
    }

    /** Whether a replica with these settings can have other partitions beside it. If it must, {@link #partitioning} may throw. */
    public static boolean hasPartitioning(ClusterConfig config) {
        return ROUTING_PROVIDER.isPresent()
                || config.partitionBound() > 1
                || config.initialPartitions() > 1
                || config.placement() == PlacementKind.DYNAMIC;
    }

    public static RoutingProvider partitioning() {
        return ROUTING_PROVIDER.orElseThrow(
                () -> new IllegalArgumentException(SinglePartitionRouter.NEEDS_PARTITIONING));
    }

    PartitionState partition() {
        return partition;
    }

    int leader() {
        return leader;
    }

    private PartitionState newPartition(KeyValueStore entries) {
        return new PartitionState(
                context,
                executor,
                new CurrentPlacement(initial, book, membership::layoutChanged),
                entries,
                routings,
                peers,
                start,
                () -> membership.awaitsLayout(state().placement()),
                () -> !stateLoaded,
                repair::watch,
                frontEnd);
    }

    /** The old state is dropped first, so that the heap never holds two copies. */
    void replacePartition(KeyValueStore entries) {
        setStateLoaded(false);
        partition.close();
        partition = newPartition(entries);
        partition.updateFitness();
    }

    void setStateLoaded(boolean loaded) {
        stateLoaded = loaded;
        partition.updateFitness();
        followLeader();
    }

    private void followLeader() {
        partition.leaderChanged(stateLoaded ? leader : EngineListener.NO_LEADER);
        if (partition.leaderState() != null) {
            membership.announce();
        }
    }

    private boolean isReady() {
        return stateLoaded
                && !draining
                && isConfirmed()
                && leader != EngineListener.NO_LEADER
                && state().identity().isConfirmed()
                && !partition.release.holdsUpRollout()
                && !partition.stalls.isOvertaken()
                && !diskHangs();
    }

    boolean diskHangs() {
        return environment.problems().has(Problems.Kind.STORAGE);
    }
}
