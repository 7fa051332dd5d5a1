package dev.rookery.internal.replica;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Handshake;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica, as its engine and its callers see it. For its loop's thread only. */
public final class Replica {
    /** How many commands wait here for their place, to run or to settle, and how many messages to be acknowledged. */
    public record Backlog(int commands, int messages) {}

    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final int MAX_CONNECTIONS = 8192;
    private static final Optional<Crossing.Provider> CROSSINGS = ServiceLoader.load(
                    Crossing.Provider.class, Replica.class.getClassLoader())
            .findFirst();

    private final ClusterConfig config;
    private final Node self;
    private final Environment environment;
    private final Service service;
    private final Placement placement;
    private final Crossing.Provider crossings;
    private Partition partition;
    /** False from the start of a restore until one succeeds. */
    private boolean whole = true;

    private @Nullable Refill refill;
    private int leader = EngineHost.NO_LEADER;
    private int connections;
    private int donations;

    public Replica(ClusterConfig config, Node self, StateMachine machine, Environment environment) {
        this.config = config;
        this.self = self;
        this.environment = environment;
        this.service = new Service(machine, new Limits(config.maxCommandBytes()));
        this.placement = new Placement(machine.oracle(), config.partitions());
        this.crossings = config.partitions() == 1
                ? site -> (invocation, slot) -> site.dispatcher().handOver(Job.local(site, invocation, slot))
                : CROSSINGS.orElseThrow(() -> new IllegalArgumentException(
                        "A cluster of several partitions needs dev.rookery:rookery-partitioning on the class path."));
        this.partition = emptyPartition();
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
    public void deliver(long position, List<byte[]> entries, Runnable onRead) {
        partition.deliver(position, entries, onRead);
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
                                    : "follows " + peer(replica).name());
        }
        leader = replica;
        if (whole) {
            partition.leaderChanged(replica);
        }
    }

    /** As {@link EngineHost#restore}. The old state goes first, so that the heap never holds two. */
    public CompletableFuture<Long> restore(int peer, long minPosition) {
        LOG.info("{} asks {} for a snapshot", self.name(), peer(peer).name());
        if (refill != null) {
            refill.broken("another restore has begun");
        }
        whole = false;
        partition.close();
        partition = emptyPartition();
        refill = new Refill(partition, peer(peer), minPosition);
        return refill.done.thenApply(position -> {
            LOG.info("{} is restored to position {}", self.name(), position);
            whole = true;
            partition.restoredTo(position);
            partition.leaderChanged(leader);
            return position;
        });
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

    /** Stops the workers. For any thread, once the loop has stopped. */
    public void close() {
        partition.site.dispatcher().close();
    }

    private Partition emptyPartition() {
        Sessions sessions =
                new Sessions(config.sessionLifetime(), (long) environment.capacity() * Limits.RESULT_BYTES_PER_COMMAND);
        return new Partition(
                new Site(
                        config,
                        self,
                        environment,
                        service,
                        placement,
                        new Store(),
                        sessions,
                        new Dispatcher(environment, sessions)),
                crossings);
    }

    private Node peer(int replica) {
        return config.nodes(self.partition()).get(replica);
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
        if (purpose instanceof Frame.Attach attach) {
            ifLeading(connection, leadership -> leadership.serve(connection, attach));
        } else if (purpose instanceof Frame.Join join) {
            String refusal = Handshake.refusal(join, config, self);
            if (refusal == null) {
                ifLeading(connection, leadership -> leadership.serve(connection, join));
            } else {
                connection.finish(new Frame.Refused(refusal));
            }
        } else if (purpose instanceof Frame.AskStatus ask) {
            report(connection, ask.withDigest());
        } else if (purpose instanceof Frame.AskSnapshot ask) {
            donate(connection, ask.minPosition());
        } else {
            throw MalformedException.unexpected(purpose);
        }
    }

    private void ifLeading(Connection connection, Consumer<Leadership> action) {
        Leadership leadership = partition.leadership();
        if (leadership == null) {
            connection.finish(new Frame.Redirect(leader == self.replica() ? EngineHost.NO_LEADER : leader));
        } else {
            action.accept(leadership);
        }
    }

    private void report(Connection connection, boolean withDigest) {
        Frame.Status status = new Frame.Status(
                partition.leadership() != null, whole && leader != EngineHost.NO_LEADER, partition.position(), "");
        connection.send(status);
        if (withDigest && whole) {
            partition.cuts.request(new DigestRequest(connection, status));
        } else if (withDigest) {
            connection.finish(status);
        }
    }

    private void donate(Connection connection, long minPosition) {
        if (!whole || donations >= config.nodes(self.partition()).size()) {
            connection.finish(new Frame.Refused(whole ? "it is giving too many snapshots" : "it is being restored"));
            return;
        }
        donations++;
        connection.onEnd(() -> donations--);
        Donation donation = new Donation(environment, connection, minPosition);
        connection.listen(donation);
        partition.cuts.request(donation);
    }
}
