package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.engine.Roster;
import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Handshake;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Source;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Poll;
import dev.rookery.internal.wire.Upkeep;
import dev.rookery.internal.wire.Wary;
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

    private static final Optional<Crossing.Provider> CROSSINGS = ServiceLoader.load(
                    Crossing.Provider.class, Replica.class.getClassLoader())
            .findFirst();

    private final ClusterConfig config;
    private final Node self;
    private final Environment environment;
    private final Service service;
    private final Placement initial;
    private final Function<Site, Crossing> crossings;
    private final AddressBook book;
    private final Membership membership;
    private final PeerMonitor peers;
    private final @Nullable Warden warden;
    /** Other threads read it only to see what hangs. */
    private volatile Partition partition;
    /** False while it fetches or loads a snapshot. */
    private boolean whole = true;

    private boolean draining;

    /** Whether it has been ready. From then on, a peer's snapshot holds nothing that it could not have computed itself. */
    private boolean hasServed;

    private int leader = EngineHost.NO_LEADER;
    private int connections;
    private int donations;

    public Replica(ClusterConfig config, Node self, StateMachine machine, Environment environment) {
        this(config, self, machine, environment, null);
    }

    /** It has a warden if, and only if, replicas may lie. */
    public Replica(
            ClusterConfig config, Node self, StateMachine machine, Environment environment, @Nullable Warden warden) {
        if ((config.faults() == Faults.BYZANTINE) != (warden != null)) {
            throw new IllegalArgumentException("Byzantine mode runs on real servers only.");
        }
        this.warden = warden;
        this.config = config;
        this.self = self;
        this.environment = environment;
        this.book = new AddressBook(config);
        this.membership = new Membership(config, self, environment, book);
        boolean isOracle = self.partition() == Node.ORACLE;
        StateMachine own = isOracle ? partitioning().newOracle() : machine;
        this.service = new Service(own, new Limits(config.maxCommandBytes()), environment.skippedCommands());
        this.initial = Placement.initial(own.oracle(), config);
        if (isOracle) {
            this.crossings = site -> partitioning().startOracle(site, machine);
        } else if (config.partitionBound() > 1 || initial.isDynamic()) {
            this.crossings = partitioning()::start;
        } else {
            this.crossings =
                    site -> (invocation, slot) -> site.dispatcher().handOver(Job.local(site, invocation, slot));
        }
        this.peers = new PeerMonitor(config, self, environment, book, () -> partition.reporter);
        this.partition = emptyPartition();
        membership.askAround();
        if (warden == null) {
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

    /** As {@link EngineHost#deliver}, but it calls {@code onRead} in place of blocking. */
    public void deliver(Checkpoint at, List<byte[]> entries, Runnable onRead) {
        partition.deliver(at, entries, onRead);
    }

    /** Whether it has joined its partition, as its engine last said. */
    public boolean knowsLeader() {
        return leader != EngineHost.NO_LEADER;
    }

    /** Whether it fetches or loads a snapshot. */
    public boolean isRestoring() {
        return !whole;
    }

    public Upkeep.Standing standing() {
        return membership.standing(partition.leadership() != null, isReady());
    }

    /** Whether it knows another replica to lead. */
    public boolean follows() {
        return leader != EngineHost.NO_LEADER && leader != self.replica();
    }

    /** As {@link EngineHost#leaderChanged}. */
    public void leaderChanged(int replica) {
        if (replica != leader) {
            LOG.info(
                    "{} {}",
                    self.name(),
                    replica == EngineHost.NO_LEADER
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

    /** As {@link EngineHost#membersChanged}, but the version is 0 while the group has none but its founders. */
    public void membersChanged(Roster roster) {
        membership.changed(roster);
        followLeader();
    }

    /** Loads the snapshot on its own disk, if there is one. Before any delivery. */
    public CompletableFuture<Checkpoint> recover() {
        Durability.Stored stored = requireNonNull(environment.durability()).openSnapshot();
        return stored == null
                ? CompletableFuture.completedFuture(Checkpoint.START)
                : load(stored.blocks(), Source.STORAGE, stored.damage());
    }

    /** As {@link EngineHost#restore}. It fails with an {@link IOException}, unless the replica must stop. */
    public CompletableFuture<Checkpoint> restore(int peer, long minPosition) {
        Node donor = book.find(self.partition(), peer).orElse(null);
        if (donor == null) {
            return CompletableFuture.failedFuture(new IOException("The address of replica " + peer + " is not known."));
        }
        hasServed |= isReady();
        LOG.info("{} asks {} for a snapshot", self.name(), donor.name());
        setWhole(false);
        return new Refill(partition.site, donor, minPosition)
                .done
                .whenComplete((spool, failure) -> setWhole(failure != null))
                .thenCompose(this::restore);
    }

    /** Replaces its state with a snapshot that the caller has checked. */
    public CompletableFuture<Checkpoint> restore(Spool snapshot) {
        return load(snapshot, hasServed ? Source.PEER : Source.STORAGE, damage -> damage);
    }

    public Site site() {
        return partition.site;
    }

    /** How far it has read its log. */
    public long position() {
        return partition.position();
    }

    public Backlog backlog() {
        return partition.backlog();
    }

    public Vitals vitals() {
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
        return whole && leader != EngineHost.NO_LEADER && partition.reads != null
                ? partition.reads.catchUp()
                : CompletableFuture.failedFuture(new IOException("it is not ready"));
    }

    /** Gives the position of a snapshot on its disk that has all that it has read, or fails with an {@link IOException}. */
    public CompletableFuture<Long> saveSnapshot() {
        Keeper keeper = partition.keeper;
        if (keeper == null) {
            return CompletableFuture.failedFuture(
                    new IOException("the engine " + config.engine() + " keeps nothing on disk"));
        } else if (!whole || partition.stalls.hasStuckCommand()) {
            return CompletableFuture.failedFuture(
                    new IOException(whole ? "a command does not end" : "it is being restored"));
        }
        return keeper.save(partition.position());
    }

    /** Grows while a snapshot is written. For any thread. */
    public long snapshotProgress() {
        Keeper keeper = partition.keeper;
        return keeper == null ? 0 : keeper.bytesWritten();
    }

    /** Whether a command has hung here alone for so long that only a restart will help. */
    public boolean needsRestart() {
        return partition.stalls.needsRestart();
    }

    /** The job whose handler runs on the loop, or null. For any thread, but certain only if the loop hangs. */
    public @Nullable Job runningOnLoop() {
        return partition.site.dispatcher().runningOnLoop();
    }

    /** The commands whose handlers run now. For any thread, once the loop has stopped. */
    public List<String> runningCommands() {
        return partition.site.dispatcher().unfinishedJobs().stream()
                .filter(Job::isRunning)
                .map(Job::describe)
                .toList();
    }

    /** Stops the workers. For any thread, once the loop has stopped. */
    public void close() {
        partition.site.dispatcher().close();
    }

    Crossing crossing() {
        return partition.crossing;
    }

    static Crossing.Provider partitioning() {
        return CROSSINGS.orElseThrow(() -> new IllegalArgumentException(
                "Several partitions, and dynamic placement, need dev.rookery:rookery-partitioning on the class path."));
    }

    private Partition emptyPartition() {
        Sessions sessions =
                new Sessions(config.sessionLifetime(), (long) environment.capacity() * Limits.RESULT_BYTES_PER_COMMAND);
        Dispatcher dispatcher = new Dispatcher(environment, sessions);
        ServingHistory serving = new ServingHistory();
        long instance = environment.nonce() | 1;
        return new Partition(
                new Site(
                        config,
                        self,
                        environment,
                        service,
                        new Atlas(initial, book, membership::layoutChanged),
                        book,
                        initial.isDynamic() ? new Store(Placement.EVERYWHERE_SHELF + 1, initial::shelfOf) : new Store(),
                        sessions,
                        dispatcher,
                        instance,
                        new Founding(book),
                        serving,
                        new AbortTable(self.name(), instance, dispatcher, serving, service::isSkipped)),
                crossings,
                peers,
                () -> membership.isInDoubt(site().placement()),
                () -> !whole,
                warden);
    }

    /** The old state goes first, so that the heap never holds two. */
    private CompletableFuture<Checkpoint> load(
            Spool snapshot, Source source, Function<MalformedException, RuntimeException> damage) {
        setWhole(false);
        partition.close();
        partition = emptyPartition();
        return new Loading(partition, snapshot, source, damage).done.thenApply(checkpoint -> {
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
        partition.leaderChanged(whole ? leader : EngineHost.NO_LEADER);
        if (partition.leadership() != null) {
            membership.announce();
        }
    }

    private boolean isReady() {
        return whole
                && !draining
                && leader != EngineHost.NO_LEADER
                && site().founding().isConfirmed()
                && !partition.stalls.isOvertaken()
                && !diskHangs();
    }

    private boolean diskHangs() {
        return environment.problems().has(Problems.Kind.STORAGE);
    }

    /** Says why the partition does not serve, once it has had a leader for a while and is not confirmed. */
    private void watchFounding(int roundsWithLeader) {
        Founding founding = site().founding();
        String retired = membership.disgrace(site().placement());
        String problem = retired.isEmpty() ? founding.refusal() : retired;
        List<Integer> unaware = Introducer.unaware(site());
        if (problem.isEmpty()
                && !founding.isConfirmed()
                && roundsWithLeader >= QUIET_FOUNDING_ROUNDS
                && !unaware.isEmpty()) {
            problem =
                    "Its partition has no data, and serves nothing until every other one confirms that this is its first start. It waits for "
                            + unaware.stream().map(NodeName::ofGroup).collect(Collectors.joining(", ")) + ".";
        }
        environment.problems().set(Problems.Kind.FOUNDING, problem);
        if (!founding.isConfirmed() && partition.leadership() != null) {
            membership.refreshLayout();
        }
        int rounds = founding.id() == Founding.NONE ? 0 : Math.min(roundsWithLeader + 1, QUIET_FOUNDING_ROUNDS);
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
        if (warden != null && warden.takes(connection, purpose)) {
            return;
        }
        String denial = purpose instanceof Wary
                ? "The cluster is not in Byzantine mode; use the same settings on both sides."
                : Access.refusal(connection.peer(), purpose, self);
        boolean forCommands = Access.carriesCommands(purpose);
        if (denial != null) {
            connection.finish(new Frame.Refused(denial));
        } else if (forCommands && membership.isInDoubt(site().placement())) {
            connection.finish(new Frame.Redirect(EngineHost.NO_LEADER));
        } else if (forCommands && !membership.disgrace(site().placement()).isEmpty()) {
            membership.keepPosted(connection);
            connection.finish(new Frame.Refused(membership.disgrace(site().placement())));
        } else if ((forCommands || purpose instanceof Frame.Join)
                && !site().founding().isConfirmed()) {
            membership.keepPosted(connection);
            String refusal = site().founding().refusal();
            connection.finish(refusal.isEmpty() ? redirection() : new Frame.Refused(refusal));
        } else if (purpose instanceof Frame.Introduce introduce) {
            ifEstablished(
                    connection,
                    Handshake.refusal(introduce.partition(), config, self),
                    leadership -> leadership.serve(connection, introduce));
        } else if (purpose instanceof Poll.Ask ask && warden == null) {
            peers.serve(connection, ask);
        } else if (purpose instanceof Frame.Attach attach) {
            ifLeading(connection, leadership -> leadership.serve(connection, attach));
        } else if (purpose instanceof Frame.Join join) {
            ifEstablished(connection, refusal(join), leadership -> leadership.serve(connection, join));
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
        if (purpose instanceof Upkeep.AskStatus ask) {
            report(connection, ask.withDigest());
        } else if (purpose instanceof Upkeep.AskDigest ask) {
            connection.finish(whole ? partition.vigil.answer(ask) : Upkeep.Digest.NONE);
        } else if (purpose instanceof Upkeep.AskSnapshot ask) {
            ifAbleToGive(connection, () -> donate(connection, ask.minPosition()));
        } else if (purpose instanceof Upkeep.AskBackup ask) {
            ifAbleToGive(connection, () -> backUp(connection, ask.token()));
        } else if (purpose instanceof Upkeep.SaveSnapshot) {
            saveSnapshot(connection);
        } else if (purpose instanceof Upkeep.AskStanding) {
            connection.finish(standing());
        } else if (purpose instanceof Upkeep.AskPartitions) {
            connection.finish(new Upkeep.Partitions(book.layout()));
        } else if (purpose instanceof Upkeep.Members members) {
            membership.hear(connection, members);
        } else if (purpose instanceof Upkeep.ChangeMembers change) {
            membership.change(connection, engine -> engine.changeMembers(change.leaving(), change.joining()));
        } else if (purpose instanceof Upkeep.HandOver handOver) {
            membership.change(connection, engine -> engine.transferLeadership(handOver.successor()));
        } else {
            throw MalformedException.unexpected(purpose);
        }
    }

    private void ifLeading(Connection connection, Consumer<Leadership> action) {
        membership.keepPosted(connection);
        Leadership leadership = partition.leadership();
        if (leadership == null) {
            connection.finish(redirection());
        } else {
            action.accept(leadership);
        }
    }

    private void ifEstablished(Connection connection, @Nullable String refusal, Consumer<Leadership> action) {
        if (refusal != null) {
            connection.finish(new Frame.Refused(refusal));
            return;
        }
        ifLeading(connection, leadership -> {
            if (leadership.isEstablished()) {
                action.accept(leadership);
            } else {
                connection.finish(redirection());
            }
        });
    }

    private @Nullable String refusal(Frame.Join join) {
        long known = site().founding().idOf(join.partition());
        return known == Founding.NONE || known == join.founding()
                ? Handshake.refusal(join, config, self)
                : self.name() + " knows another log of partition " + join.partition()
                        + "; one of the two partitions has started without its data.";
    }

    private Frame redirection() {
        return new Frame.Redirect(leader == self.replica() ? EngineHost.NO_LEADER : leader);
    }

    private void report(Connection connection, boolean withDigest) {
        Upkeep.Status status = new Upkeep.Status(
                partition.leads(),
                isReady(),
                partition.position(),
                "",
                (partition.vigil.problem() + " " + environment.problems().describe()).strip(),
                site().placement().epoch(),
                site().store().size(),
                partition.meter.read(),
                book.layout());
        connection.send(status);
        if (withDigest && whole) {
            partition.cuts.request(new DigestRequest(connection, status));
        } else if (withDigest) {
            connection.finish(status);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action takes the failure.
    private void saveSnapshot(Connection connection) {
        catchUp()
                .thenCompose(done -> saveSnapshot())
                .whenComplete((position, failure) -> connection.finish(
                        failure == null ? new Upkeep.SnapshotSaved(position) : Membership.refusal(failure)));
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
        if (partition.leadership() == null && !partition.vigil.problem().isEmpty()) {
            connection.finish(new Frame.Refused("it differs from its peers"));
        } else {
            partition.backups.serve(connection, token);
        }
    }

    /** The one on disk, if it will do: a new cut can need entries that cannot be ordered until the peer has caught up. */
    private void donate(Connection connection, long minPosition) {
        Durability durability = environment.durability();
        if (durability == null) {
            donate(connection, minPosition, null);
            return;
        }
        environment.inBackground(() -> {
            Durability.Stored stored = durability.openSnapshot();
            environment.loop().execute(() -> donate(connection, minPosition, stored));
        });
    }

    private void donate(Connection connection, long minPosition, Durability.@Nullable Stored stored) {
        if (stored != null && stored.position() >= minPosition && connection.isOpen()) {
            Donation.give(environment, connection, stored);
            return;
        }
        if (stored != null) {
            stored.blocks().close();
        }
        if (whole && connection.isOpen()) {
            partition.cuts.request(Donation.ofCut(environment, connection, minPosition, () -> key -> true));
        } else {
            connection.close();
        }
    }
}
