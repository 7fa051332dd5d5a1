package dev.rookery.internal.leader;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.FillMonitor;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.release.ReleaseState;
import dev.rookery.internal.release.SwitchCoordinator;
import dev.rookery.internal.routing.LeadershipListener;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Link;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state that a replica has only while it leads: the batcher, and the connections that feed it. They are closed
 * together, because a dropped record must not be followed by later records from the same connection.
 */
public final class LeaderState {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderState.class);

    public final Batcher batcher;
    public final TimerDriver timerDriver;
    public final RerunDriver reruns;
    public final GrowthController growth;

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final Routing routing;
    private final PeerMonitor peers;
    private final ReleaseState release;
    private final CommandPrecheck precheck;
    private final CommandValidator validator;
    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Map<Long, ClientConnection> clients = new HashMap<>();

    private final CoalescingTask stuckSessionCheck;

    /** Whether a client waits for this leader to be established, or for its build to become the active one. */
    private boolean hasPostponedClients;

    private long lastToken;
    private boolean resigned;

    /** Both are null until the log has named this replica as the leader. */
    private @Nullable PartitionRegistrar registrar;

    private @Nullable AbortCoordinator aborts;

    public LeaderState(
            ReplicaContext context,
            ReplicatedState state,
            Routing routing,
            PeerMonitor peers,
            StallDetector stalls,
            FillMonitor fill,
            ReleaseState release,
            DivergenceDetector divergence,
            BooleanSupplier isBehind) {
        this.release = release;
        this.context = context;
        this.state = state;
        this.routing = routing;
        this.peers = peers;
        this.growth = new GrowthController(state, routing.load(), fill, peers, this::log);
        this.precheck = new CommandPrecheck(context, state.executor(), state.currentPlacement(), routing.router());
        ContendedKeys contended = new ContendedKeys(context.loop()::monotonicMillis);
        this.validator = new CommandValidator(precheck, routing.load(), stalls, growth, contended);
        divergence.forgetTaken();
        this.batcher = new Batcher(
                context,
                state,
                peers.clock,
                validator::validate,
                growth,
                release,
                isBehind,
                () -> divergence.takeDueRecords(isEstablished()));
        this.reruns = new RerunDriver(
                state, contended, batcher.commands, context.environment().capacity());
        this.timerDriver = new TimerDriver(
                context,
                state.currentPlacement(),
                state.store(),
                state.sessions(),
                routing.load(),
                batcher,
                peers.clock,
                stalls);
        this.lastToken = context.environment().nonce();
        this.stuckSessionCheck =
                new CoalescingTask(context.loop(), 2 * context.leaderTimeoutMillis(), this::endStuckSessions);
        stuckSessionCheck.request();
    }

    /** Whether the log, as far as it has been read, names this replica as the leader, and its digests confirm the
     * state. Until then it exposes nothing. */
    public boolean isEstablished() {
        return registrar != null;
    }

    /** Whether only {@link #resign} keeps this leader from exposing its state, or callers from waiting for it. */
    public boolean hasCallersOrServes() {
        return isEstablished() || !connections.isEmpty();
    }

    public void establish(BooleanSupplier layoutInDoubt) {
        reruns.establish();
        registrar = new PartitionRegistrar(
                context, state.currentPlacement(), state.identity(), routing.router(), layoutInDoubt, this::log);
        aborts = new AbortCoordinator(
                context,
                state.sessions(),
                state.dispatcher(),
                state.aborts(),
                state.instance(),
                routing.router(),
                peers,
                this::log);
        routing.leadership().lead(new LeadershipListener.LogAppender() {
            @Override
            public void append(
                    int from, ByteSlice messages, LeadershipListener.Urgency urgency, @Nullable Link source) {
                // During a suspension, clients wait until the standbys have read the open commands' values.
                batcher.addMessages(
                        new LogRecord.PartitionMessages(from, messages),
                        state.activeBuild().isSuspended() ? LeadershipListener.Urgency.AT_ONCE : urgency,
                        source);
            }

            @Override
            public void tick() {
                batcher.tick();
            }

            @Override
            public boolean admitsExclusive() {
                return validator.admitsExclusive();
            }
        });
        release.lead(new SwitchCoordinator.Leader() {
            @Override
            public void append(LogRecord record, boolean atOnce) {
                batcher.urgent.add(record, null, atOnce);
            }

            @Override
            public void resume() {
                batcher.roomMade();
                if (hasPostponedClients && release.mayServe()) {
                    hasPostponedClients = false;
                    List.copyOf(clients.values()).forEach(client -> client.attachIfPostponed(state.sessions()));
                }
            }
        });
        timerDriver.timersMayHaveChanged();
        peers.pollSoon();
        batcher.digestsMayBeDue();
    }

    /** Logs any records that the partition identity, the held commands and the fill now need. */
    public void advance() {
        if (registrar != null && aborts != null) {
            registrar.advance();
            aborts.decide();
            growth.decide();
        }
    }

    public void decisionRead(long command) {
        if (aborts != null) {
            aborts.decisionRead(command);
        }
    }

    public void log(LogRecord record) {
        batcher.urgent.add(record, null);
    }

    /** Serves another partition's connection. Call only when {@link #isEstablished} is true. */
    public void serve(Connection connection, Frame.Introduce introduce) {
        requireNonNull(registrar).serve(track(connection), introduce);
    }

    public void serve(Connection connection, Frame.Attach attach) {
        long token = ++lastToken;
        ClientConnection client = new ClientConnection(
                context, precheck, state.identity(), batcher, reruns, track(connection), token, attach.session());
        clients.put(token, client);
        connection.onEnd(() -> clients.remove(token));
        connection.listen(client);
    }

    /** Serves another partition's connection. Call only when {@link #isEstablished} is true. */
    public void serve(Connection connection, Frame.Join join) {
        track(connection).allowFrames(context.limits().maxFrameBytes());
        connection.send(new Frame.Accepted(
                Frame.Attach.NEW,
                context.limits().maxCommandBytes(),
                false,
                state.identity().publishedId()));
        routing.leadership().join(join.partition(), connection);
    }

    /** Serves an operator's order to add or remove a partition. Call only when {@link #isEstablished} is true. */
    public void serve(Connection connection, ResizeOrder order) {
        routing.leadership().resize(order, track(connection));
    }

    public void attached(long token, @Nullable SessionState session) {
        ClientConnection client = clients.get(token);
        if (client != null && session != null && !(isEstablished() && release.mayServe())) {
            hasPostponedClients = true;
            client.postpone(session);
        } else if (client != null) {
            client.attached(session);
        }
    }

    /** Stops leading, and redirects every caller to the successor, which may be {@link EngineListener#NO_LEADER}. */
    public void resign(int successor) {
        resigned = true;
        release.follow();
        batcher.close();
        timerDriver.close();
        routing.leadership().follow();
        if (registrar != null) {
            registrar.close();
        }
        List.copyOf(connections).forEach(connection -> connection.finish(new Frame.Redirect(successor)));
    }

    /** Ends sessions whose clients do not take their results. Their waiting commands hold keys, and block others. */
    private void endStuckSessions() {
        if (resigned) {
            return;
        }
        for (SessionState session : state.sessions().stuck()) {
            LOG.warn(
                    "{} ends a session whose client does not take its large results.",
                    context.self().name());
            log(new LogRecord.Detach(session.id()));
        }
        stuckSessionCheck.request();
    }

    private Connection track(Connection connection) {
        connections.add(connection);
        connection.onEnd(() -> connections.remove(connection));
        return connection;
    }
}
