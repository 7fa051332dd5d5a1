package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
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
 * What a replica has only while it leads: its batcher, and the connections that feed it. All go together, since records
 * that are dropped must not be followed by later ones from the same connection.
 */
final class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

    final Batcher batcher;
    final Alarm alarm;

    private final Site site;
    private final Crossing crossing;
    private final PeerMonitor peers;
    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Map<Long, ClientConnection> clients = new HashMap<>();
    private final Deferred watch;
    private long lastToken;
    private boolean resigned;

    /** Both are null until the log has named this replica as the leader. */
    private @Nullable Introducer introducer;

    private @Nullable AbortCoordinator aborts;

    Leadership(Site site, Crossing crossing, PeerMonitor peers, StallDetector stalls, BooleanSupplier isBehind) {
        this.site = site;
        this.crossing = crossing;
        this.peers = peers;
        this.batcher = new Batcher(site, peers.clock, new CommandScreen(site, crossing, stalls)::screen, isBehind);
        this.alarm = new Alarm(site, crossing, batcher, peers.clock, stalls);
        this.lastToken = site.environment().nonce();
        this.watch = new Deferred(site.loop(), 2 * site.config().leaderTimeout().toMillis(), this::endStuckSessions);
        watch.request();
    }

    /** Whether the log, as far as it has been read, names this replica as the leader. Until then nothing may leave. */
    boolean isEstablished() {
        return introducer != null;
    }

    void establish(BooleanSupplier layoutInDoubt) {
        introducer = new Introducer(site, crossing, layoutInDoubt, this::log);
        aborts = new AbortCoordinator(site, crossing, peers, this::log);
        crossing.lead(new Crossing.Journal() {
            @Override
            public void append(int from, Bytes messages, boolean atOnce, @Nullable Link source) {
                batcher.urgent.add(new LogRecord.Post(from, messages), source, atOnce);
            }

            @Override
            public void tick() {
                batcher.tick();
            }
        });
        alarm.timersMayHaveChanged();
        peers.pollSoon();
    }

    /** Logs what the founding and the held commands call for. */
    void advance() {
        if (introducer != null && aborts != null) {
            introducer.advance();
            aborts.decide();
        }
    }

    void decisionRead(long command) {
        if (aborts != null) {
            aborts.decisionRead(command);
        }
    }

    void log(LogRecord record) {
        batcher.urgent.add(record, null);
    }

    /** Only once it is established. */
    void serve(Connection connection, Frame.Introduce introduce) {
        requireNonNull(introducer).serve(hold(connection), introduce);
    }

    void serve(Connection connection, Frame.Attach attach) {
        long token = ++lastToken;
        ClientConnection client = new ClientConnection(site, batcher, hold(connection), token, attach.session());
        clients.put(token, client);
        connection.onEnd(() -> clients.remove(token));
        connection.listen(client);
    }

    /** Only once it is established. */
    void serve(Connection connection, Frame.Join join) {
        hold(connection).allowFrames(site.limits().maxFrameBytes());
        connection.send(
                new Frame.Accepted(Frame.Attach.NEW, site.limits().maxCommandBytes(), false, site.publishedFounding()));
        crossing.join(join.partition(), connection);
    }

    void attached(long token, @Nullable Session session) {
        ClientConnection client = clients.get(token);
        if (client != null) {
            client.attached(session);
        }
    }

    /** Sends every caller on to that replica, or to {@link EngineHost#NO_LEADER}. */
    void resign(int successor) {
        resigned = true;
        batcher.close();
        alarm.close();
        crossing.follow();
        if (introducer != null) {
            introducer.close();
        }
        List.copyOf(connections).forEach(connection -> connection.finish(new Frame.Redirect(successor)));
    }

    /** Their commands hold keys while they wait, so the client's loss must not become everybody's. */
    private void endStuckSessions() {
        if (resigned) {
            return;
        }
        for (Session session : site.sessions().stuck()) {
            LOG.warn(
                    "{} ends a session whose client does not take its large results.",
                    site.self().name());
            log(new LogRecord.Detach(session.id()));
        }
        watch.request();
    }

    private Connection hold(Connection connection) {
        connections.add(connection);
        connection.onEnd(() -> connections.remove(connection));
        return connection;
    }
}
