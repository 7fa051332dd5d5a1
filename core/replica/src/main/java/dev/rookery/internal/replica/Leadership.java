package dev.rookery.internal.replica;

import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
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
    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Map<Long, ClientConnection> clients = new HashMap<>();
    private final Deferred watch;
    private long lastToken;
    private boolean resigned;

    Leadership(Site site, Crossing crossing, BooleanSupplier isBehind) {
        this.site = site;
        this.crossing = crossing;
        Batcher made = new Batcher(site, this::screen, isBehind);
        this.batcher = made;
        this.alarm = new Alarm(site, crossing, made);
        this.lastToken = site.environment().nonce();
        this.watch = new Deferred(site.loop(), 2 * site.config().leaderTimeout().toMillis(), this::endStuckSessions);
        watch.request();
        crossing.lead(new Crossing.Journal() {
            @Override
            public void append(int from, Bytes messages, boolean atOnce, @Nullable Link source) {
                made.urgent.add(new LogRecord.Post(from, messages), source, atOnce);
            }

            @Override
            public void tick() {
                made.tick();
            }
        });
    }

    void serve(Connection connection, Frame.Attach attach) {
        long token = ++lastToken;
        ClientConnection client = new ClientConnection(site, batcher, hold(connection), token, attach.session());
        clients.put(token, client);
        connection.onEnd(() -> clients.remove(token));
        connection.listen(client);
    }

    void serve(Connection connection, Frame.Join join) {
        hold(connection).allowFrames(site.limits().maxFrameBytes());
        connection.send(new Frame.Accepted(Frame.Attach.NEW, site.limits().maxCommandBytes(), false));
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
        List.copyOf(connections).forEach(connection -> connection.finish(new Frame.Redirect(successor)));
    }

    /**
     * While many commands wait for other partitions, marks those that would join them, so that they cannot fill the
     * scheduler and shut out the rest. Replicas differ in how many wait, so the leader decides and the log records it.
     */
    private LogRecord screen(LogRecord record) {
        if (record instanceof LogRecord.Submit submit && crossing.isCrowded()) {
            try {
                submit.requests()
                        .forEach((index, number, type, turn, body) -> submit.shed()
                                .set(
                                        index,
                                        site.limits().refusal(body.length()) == null
                                                && crossing.wouldWait(
                                                        Envelope.read("", body).footprint(), submit.session())));
            } catch (MalformedException brokenClient) {
                submit.shed().set(0, submit.requests().count());
            }
        }
        return record;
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
            batcher.urgent.add(new LogRecord.Detach(session.id()), null);
        }
        watch.request();
    }

    private Connection hold(Connection connection) {
        connections.add(connection);
        connection.onEnd(() -> connections.remove(connection));
        return connection;
    }
}
