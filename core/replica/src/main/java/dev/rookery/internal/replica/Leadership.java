package dev.rookery.internal.replica;

import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.wire.Frame;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a replica has only while it leads: its batcher, and the connections that feed it. All go together, since records
 * that are dropped must not be followed by later ones from the same connection.
 */
final class Leadership {
    final Batcher batcher;

    private final Site site;
    private final Crossing crossing;
    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Map<Long, ClientConnection> clients = new HashMap<>();
    private long lastToken;

    Leadership(Site site, Crossing crossing, BooleanSupplier isBehind) {
        this.site = site;
        this.crossing = crossing;
        this.batcher =
                new Batcher(site.environment(), site.config().leaderTimeout(), site.dispatcher()::hasRoom, isBehind);
        this.lastToken = site.environment().nonce();
        crossing.lead((from, messages, source) -> batcher.urgent.add(new LogRecord.Post(from, messages), source));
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
        connection.send(new Frame.Accepted(Frame.Attach.NEW, site.limits().maxCommandBytes()));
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
        batcher.close();
        crossing.follow();
        List.copyOf(connections).forEach(connection -> connection.finish(new Frame.Redirect(successor)));
    }

    private Connection hold(Connection connection) {
        connections.add(connection);
        connection.onEnd(() -> connections.remove(connection));
        return connection;
    }
}
