package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.connection.Handshake;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.divergence.DigestRequest;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.leader.PartitionRegistrar;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.routing.SinglePartitionRouter;
import dev.rookery.internal.sequencer.AccessControl;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.capture.SnapshotScheduler;
import dev.rookery.internal.snapshot.transfer.SnapshotFetcher;
import dev.rookery.internal.snapshot.transfer.SnapshotLoader;
import dev.rookery.internal.snapshot.transfer.SnapshotSender;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.transport.Link;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica, as its engine and its callers see it. For its loop's thread only. */
public final class Replica {
    /** How many commands wait here for their place, to run or to settle, and how many messages to be acknowledged. */
    public record Backlog(int commands, int messages) {}

    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final int MAX_CONNECTIONS = 8192;
    /** One for each peer, and one for a backup. */
    private static final int MAX_DONATIONS = 16;

    private static final int QUIET_FOUNDING_ROUNDS = 4;

    private static final Optional<RoutingProvider> ROUTING_PROVIDER = ServiceLoader.load(
                    RoutingProvider.class, Replica.class.getClassLoader())
            .findFirst();

    private final ClusterConfig config;
    private final Node self;
    private final Environment environment;
    private final CommandExecutor executor;
    private final Placement initial;
    private final Function<ReplicatedState, Routing> routings;
    private final AddressBook book;
    private final ReplicaContext context;
    private final Membership membership;
    private final PeerMonitor peers;
    private final @Nullable ByzantineFrontEnd frontEnd;
    /** Other threads read it only to see what hangs. */
    private volatile PartitionState partition;
    /** False while it fetches or loads a snapshot. */
    private boolean whole = true;

    private boolean draining;

    /** Whether it has been ready. From then on, a peer's snapshot holds nothing that it could not have computed itself. */
    private boolean hasServed;

    private int leader = EngineListener.NO_LEADER;
    private int connections;
    private int donations;

    public Replica(ClusterConfig config, Node self, StateMachine machine, Environment environment) {
        this(config, self, machine, environment, null);
    }

    /** It has a warden if, and only if, replicas may lie. */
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
        this.config = config;
        this.self = self;
        this.environment = environment;
        this.book = new AddressBook(config);
        this.context = new ReplicaContext(config, self, environment, book);
        this.membership = new Membership(config, self, environment, book);
        boolean isOracle = self.partition() == Node.ORACLE;
        StateMachine own = isOracle ? partitioning().newOracle() : machine;
        this.executor =
                new CommandExecutor(own, new SizeLimits(config.maxCommandBytes()), environment.skippedCommands());
        this.initial = Placement.initial(own.oracle(), config);
        if (isOracle) {
            this.routings = state -> partitioning().startOracle(context, state, machine);
        } else if (config.partitionBound() > 1 || initial.isDynamic()) {
            this.routings = state -> partitioning().start(context, state);
        } else {
            this.routings = state -> () -> new SinglePartitionRouter(state.dispatcher(), state.currentPlacement());
        }
        this.peers = new PeerMonitor(config, self, environment, book, () -> partition.reporter);
        this.partition = emptyPartition();
        membership.askAround();
        if (frontEnd == null) {
            environment.loop().execute(peers::pollSoon);
            environment.loop().execute(() -> watchFounding(0));
        }
    }

    /** Takes a new link, and returns what must hear it. */
    public Link.Listener accept(Link link) {
        return Connection.answer(environment.loop(), config, link, connection -> {
            connections++;
            connection.onEnd(() -> connections--);
            connection.listen(hello -> greet(connection, hello));
            if (connections > MAX_CONNECTIONS) {
                connection.close();
            }
        });
    }

    /** As {@link EngineListener#deliver}, but it calls {@code onRead} in place of blocking. */
    public void deliver(LogPosition at, List<byte[]> entries, Runnable onRead) {
        partition.deliver(at, entries, onRead);
    }

    /** Whether it has joined its partition, as its engine last said. */
    public boolean knowsLeader() {
        return leader != EngineListener.NO_LEADER;
    }

    /** Whether it fetches or loads a snapshot. */
    public boolean isRestoring() {
        return !whole;
    }

    public AdminFrame.MemberStatus standing() {
        return membership.standing(partition.leaderState() != null, isReady());
    }

    /** Whether it knows another replica to lead. */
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
        hasServed |= isReady();
        leader = replica;
        if (knowsLeader()) {
            environment.problems().clear(Problems.Kind.JOINING);
        }
        followLeader();
    }

    /** As {@link EngineListener#membersChanged}, but the version is 0 while the group has none but its founders. */
    public void membersChanged(GroupConfiguration configuration) {
        membership.changed(configuration);
        followLeader();
    }

    /** Loads the snapshot on its own disk, if there is one. Before any delivery. */
    public CompletableFuture<LogPosition> recover() {
        DurableStorage.Stored stored = requireNonNull(environment.storage()).openSnapshot();
        return stored == null
                ? CompletableFuture.completedFuture(LogPosition.START)
                : load(stored.blocks(), EncodingOrigin.STORAGE, stored.damage());
    }

    /** As {@link EngineListener#restore}. It fails with an {@link IOException}, unless the replica must stop. */
    public CompletableFuture<LogPosition> restore(int peer, long minPosition) {
        Node donor = book.find(self.partition(), peer).orElse(null);
        if (donor == null) {
            return CompletableFuture.failedFuture(new IOException("The address of replica " + peer + " is not known."));
        }
        hasServed |= isReady();
        LOG.info("{} asks {} for a snapshot", self.name(), donor.name());
        setWhole(false);
        return SnapshotFetcher.fromPeer(context, donor, minPosition)
                .whenComplete((blocks, failure) -> setWhole(failure != null))
                .thenCompose(this::restore);
    }

    /** Replaces its state with a snapshot that the caller has checked. */
    public CompletableFuture<LogPosition> restore(SnapshotBlocks snapshot) {
        return load(snapshot, hasServed ? EncodingOrigin.PEER : EncodingOrigin.STORAGE, damage -> damage);
    }

    public ReplicaContext context() {
        return context;
    }

    /** The present copy of the state. Installing a snapshot replaces it. */
    public ReplicatedState state() {
        return partition.state;
    }

    /** How far it has read its log. */
    public long position() {
        return partition.position();
    }

    public Backlog backlog() {
        return partition.backlog();
    }

    public ReplicaStats stats() {
        return partition.vitals(isReady(), connections);
    }

    /**
     * Takes no more commands if it leads, and no longer counts as ready. Call it until it says that those it took have been
     * answered. Clients send the rest to the next leader.
     */
    public boolean drain() {
        draining = true;
        return partition.drain();
    }

    /** Completes when it has read all that was committed before the call. Within a leader timeout, it otherwise fails with an {@link IOException}. */
    public CompletableFuture<Void> catchUp() {
        return whole && leader != EngineListener.NO_LEADER && partition.reads != null
                ? partition.reads.catchUp()
                : CompletableFuture.failedFuture(new IOException("it is not ready"));
    }

    /** Gives the position of a snapshot on its disk that has all that it has read, or fails with an {@link IOException}. */
    public CompletableFuture<Long> saveSnapshot() {
        SnapshotScheduler snapshotScheduler = partition.snapshotScheduler;
        if (snapshotScheduler == null) {
            return CompletableFuture.failedFuture(
                    new IOException("the engine " + config.engine() + " keeps nothing on disk"));
        } else if (!whole || partition.stalls.hasStuckCommand()) {
            return CompletableFuture.failedFuture(
                    new IOException(whole ? "a command does not end" : "it is being restored"));
        }
        return snapshotScheduler.save(partition.position());
    }

    /** Grows while a snapshot is written. For any thread. */
    public long snapshotProgress() {
        SnapshotScheduler snapshotScheduler = partition.snapshotScheduler;
        return snapshotScheduler == null ? 0 : snapshotScheduler.bytesWritten();
    }

    /** Whether a command has hung here alone for so long that only a restart will help. */
    public boolean needsRestart() {
        return partition.stalls.needsRestart();
    }

    /** The job whose handler runs on the loop, or null. For any thread, but certain only if the loop hangs. */
    public @Nullable CommandTask runningOnLoop() {
        return partition.state.dispatcher().runningOnLoop();
    }

    /** The commands whose handlers run now. For any thread, once the loop has stopped. */
    public List<String> runningCommands() {
        return partition.state.dispatcher().unfinishedJobs().stream()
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

    public static RoutingProvider partitioning() {
        return ROUTING_PROVIDER.orElseThrow(() -> new IllegalArgumentException(
                "Several partitions, and dynamic placement, need dev.rookery:rookery-partitioning on the class path."));
    }

    private PartitionState emptyPartition() {
        return new PartitionState(
                context,
                executor,
                new CurrentPlacement(initial, book, membership::layoutChanged),
                routings,
                peers,
                () -> membership.isInDoubt(state().placement()),
                () -> !whole,
                frontEnd);
    }

    /** The old state goes first, so that the heap never holds two. */
    private CompletableFuture<LogPosition> load(
            SnapshotBlocks snapshot, EncodingOrigin source, Function<MalformedException, RuntimeException> damage) {
        setWhole(false);
        partition.close();
        partition = emptyPartition();
        return new SnapshotLoader(
                        environment, partition.snapshotReader(source), partition::restoredTo, snapshot, damage)
                .done.thenApply(checkpoint -> {
                    LOG.info("{} is restored to position {}", self.name(), checkpoint.position());
                    setWhole(true);
                    return checkpoint;
                });
    }

    private void setWhole(boolean isWhole) {
        whole = isWhole;
        followLeader();
    }

    private void followLeader() {
        partition.leaderChanged(whole ? leader : EngineListener.NO_LEADER);
        if (partition.leaderState() != null) {
            membership.announce();
        }
    }

    private boolean isReady() {
        return whole
                && !draining
                && leader != EngineListener.NO_LEADER
                && state().identity().isConfirmed()
                && !partition.stalls.isOvertaken()
                && !diskHangs();
    }

    private boolean diskHangs() {
        return environment.problems().has(Problems.Kind.STORAGE);
    }

    /** Says why the partition does not serve, once it has had a leader for a while and is not confirmed. */
    private void watchFounding(int roundsWithLeader) {
        PartitionIdentity founding = state().identity();
        String retired = membership.disgrace(state().placement());
        String problem = retired.isEmpty() ? founding.refusal() : retired;
        List<Integer> unaware = PartitionRegistrar.unaware(context, founding);
        if (problem.isEmpty()
                && !founding.isConfirmed()
                && roundsWithLeader >= QUIET_FOUNDING_ROUNDS
                && !unaware.isEmpty()) {
            problem =
                    "Its partition has no data, and serves nothing until every other one confirms that this is its first start. It waits for "
                            + unaware.stream().map(NodeName::ofGroup).collect(Collectors.joining(", ")) + ".";
        }
        environment.problems().set(Problems.Kind.FOUNDING, problem);
        if (!founding.isConfirmed() && partition.leaderState() != null) {
            membership.refreshLayout();
        }
        int rounds =
                founding.id() == PartitionIdentity.NONE ? 0 : Math.min(roundsWithLeader + 1, QUIET_FOUNDING_ROUNDS);
        environment.loop().schedule(config.leaderTimeout().toMillis() / 2, () -> watchFounding(rounds));
    }

    private void greet(Connection connection, Frame frame) {
        if (!(frame instanceof Frame.Hello hello)) {
            throw MalformedException.unexpected(frame);
        }
        String refusal = Handshake.refusal(hello, config, self);
        if (refusal == null) {
            connection.keepPace(hello);
            connection.listen(purpose -> serve(connection, purpose));
        } else {
            connection.finish(new Frame.Refused(refusal));
        }
    }

    private void serve(Connection connection, Frame purpose) {
        connection.listen(frame -> {
            throw MalformedException.unexpected(frame);
        });
        if (frontEnd != null && frontEnd.takes(connection, purpose)) {
            return;
        }
        String denial = purpose instanceof ByzantineFrame
                ? "The cluster is not in Byzantine mode; use the same settings on both sides."
                : AccessControl.refusal(connection.peer(), purpose, self);
        boolean forCommands = AccessControl.carriesCommands(purpose);
        if (denial != null) {
            connection.finish(new Frame.Refused(denial));
        } else if (forCommands && membership.isInDoubt(state().placement())) {
            connection.finish(new Frame.Redirect(EngineListener.NO_LEADER));
        } else if (forCommands && !membership.disgrace(state().placement()).isEmpty()) {
            membership.keepPosted(connection);
            connection.finish(new Frame.Refused(membership.disgrace(state().placement())));
        } else if ((forCommands || purpose instanceof Frame.Join)
                && !state().identity().isConfirmed()) {
            membership.keepPosted(connection);
            String refusal = state().identity().refusal();
            connection.finish(refusal.isEmpty() ? redirection() : new Frame.Refused(refusal));
        } else if (purpose instanceof Frame.Introduce introduce) {
            ifEstablished(
                    connection,
                    Handshake.refusal(introduce.partition(), config, self),
                    leaderState -> leaderState.serve(connection, introduce));
        } else if (purpose instanceof PollFrame.Ask ask && frontEnd == null) {
            peers.serve(connection, ask);
        } else if (purpose instanceof Frame.Attach attach) {
            ifLeading(connection, leaderState -> leaderState.serve(connection, attach));
        } else if (purpose instanceof Frame.Join join) {
            ifEstablished(connection, refusal(join), leaderState -> leaderState.serve(connection, join));
        } else if (purpose instanceof Frame.Reads wish) {
            membership.keepPosted(connection);
            if (whole && partition.reads != null && partition.serves(wish, leader)) {
                partition.reads.serve(connection, wish);
            } else {
                connection.finish(redirection());
            }
        } else {
            keepUp(connection, purpose);
        }
    }

    private void keepUp(Connection connection, Frame purpose) {
        if (purpose instanceof AdminFrame.AskStatus ask) {
            report(connection, ask.withDigest());
        } else if (purpose instanceof AdminFrame.AskDigest ask) {
            connection.finish(whole ? partition.divergence.answer(ask) : AdminFrame.Digest.NONE);
        } else if (purpose instanceof AdminFrame.AskSnapshot ask) {
            ifAbleToGive(connection, () -> donate(connection, ask.minPosition()));
        } else if (purpose instanceof AdminFrame.AskBackup ask) {
            ifAbleToGive(connection, () -> backUp(connection, ask.token()));
        } else if (purpose instanceof AdminFrame.SaveSnapshot) {
            saveSnapshot(connection);
        } else if (purpose instanceof AdminFrame.AskStanding) {
            connection.finish(standing());
        } else if (purpose instanceof AdminFrame.AskPartitions) {
            connection.finish(new AdminFrame.Partitions(book.layout()));
        } else if (purpose instanceof AdminFrame.Members members) {
            membership.hear(connection, members);
        } else if (purpose instanceof AdminFrame.ChangeMembers change) {
            membership.change(connection, engine -> engine.changeMembers(change.leaving(), change.joining()));
        } else if (purpose instanceof AdminFrame.HandOver handOver) {
            membership.change(connection, engine -> engine.transferLeadership(handOver.successor()));
        } else {
            throw MalformedException.unexpected(purpose);
        }
    }

    private void ifLeading(Connection connection, Consumer<LeaderState> action) {
        membership.keepPosted(connection);
        LeaderState leaderState = partition.leaderState();
        if (leaderState == null) {
            connection.finish(redirection());
        } else {
            action.accept(leaderState);
        }
    }

    private void ifEstablished(Connection connection, @Nullable String refusal, Consumer<LeaderState> action) {
        if (refusal != null) {
            connection.finish(new Frame.Refused(refusal));
            return;
        }
        ifLeading(connection, leaderState -> {
            if (leaderState.isEstablished()) {
                action.accept(leaderState);
            } else {
                connection.finish(redirection());
            }
        });
    }

    private @Nullable String refusal(Frame.Join join) {
        long known = state().identity().idOf(join.partition());
        return known == PartitionIdentity.NONE || known == join.founding()
                ? Handshake.refusal(join, config, self)
                : self.name() + " knows another log of partition " + join.partition()
                        + "; one of the two partitions has started without its data.";
    }

    private Frame redirection() {
        return new Frame.Redirect(leader == self.replica() ? EngineListener.NO_LEADER : leader);
    }

    private void report(Connection connection, boolean withDigest) {
        AdminFrame.Status status = new AdminFrame.Status(
                partition.leads(),
                isReady(),
                partition.position(),
                "",
                (partition.divergence.problem() + " " + environment.problems().describe()).strip(),
                state().placement().epoch(),
                state().store().size(),
                partition.meter.read(),
                book.layout());
        connection.send(status);
        if (withDigest && whole) {
            partition.snapshots.request(new DigestRequest(connection, status));
        } else if (withDigest) {
            connection.finish(status);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action takes the failure.
    private void saveSnapshot(Connection connection) {
        catchUp()
                .thenCompose(done -> saveSnapshot())
                .whenComplete((position, failure) -> connection.finish(
                        failure == null ? new AdminFrame.SnapshotSaved(position) : Membership.refusal(failure)));
    }

    private void ifAbleToGive(Connection connection, Runnable action) {
        if (!whole || donations >= MAX_DONATIONS) {
            connection.finish(new Frame.Refused(whole ? "it is giving too many snapshots" : "it is being restored"));
            return;
        }
        donations++;
        connection.onEnd(() -> donations--);
        refuseOnceDiskHangs(connection);
        if (!diskHangs()) {
            action.run();
        }
    }

    /** The connection's heartbeats would go on, and its peer would never ask another replica. */
    private void refuseOnceDiskHangs(Connection connection) {
        if (diskHangs()) {
            connection.finish(new Frame.Refused("its disk does not answer"));
        } else {
            environment.loop().schedule(config.leaderTimeout().toMillis(), () -> {
                if (connection.isOpen()) {
                    refuseOnceDiskHangs(connection);
                }
            });
        }
    }

    private void backUp(Connection connection, long token) {
        if (partition.leaderState() == null && !partition.divergence.problem().isEmpty()) {
            connection.finish(new Frame.Refused("it differs from its peers"));
        } else {
            partition.backups.serve(connection, token);
        }
    }

    /** The one on disk, if it will do: a new cut can need entries that cannot be ordered until the peer has caught up. */
    private void donate(Connection connection, long minPosition) {
        DurableStorage storage = environment.storage();
        if (storage == null) {
            donate(connection, minPosition, null);
            return;
        }
        environment.inBackground(() -> {
            DurableStorage.Stored stored = storage.openSnapshot();
            environment.loop().execute(() -> donate(connection, minPosition, stored));
        });
    }

    private void donate(Connection connection, long minPosition, DurableStorage.@Nullable Stored stored) {
        if (stored != null && stored.position() >= minPosition && connection.isOpen()) {
            SnapshotSender.give(environment, connection, stored);
            return;
        }
        if (stored != null) {
            stored.blocks().close();
        }
        if (whole && connection.isOpen()) {
            partition.snapshots.request(SnapshotSender.ofCut(environment, connection, minPosition, () -> key -> true));
        } else {
            connection.close();
        }
    }
}
