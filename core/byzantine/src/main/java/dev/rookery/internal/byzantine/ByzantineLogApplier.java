package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.ByzantineReplicaPort;
import dev.rookery.internal.routing.ChannelStateView;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies log entries to one partition state, and attaches the clients that are connected here to their sessions. */
final class ByzantineLogApplier implements SignedRecord.Applier {
    /**
     * Beyond this limit receipts are applied at once, so a snapshot may differ from the peers' snapshots. Dropping a
     * receipt would be worse, since a receipt is never resent to a single replica.
     */
    static final int MAX_HELD_RECEIPTS = 1 << 18;

    private record SessionKey(PeerIdentity client, long session) {}

    final ByzantineReplicaPort port;
    final RequestPool pool;
    final @Nullable ChannelStateView channelState;

    private final SessionTable sessions;

    /** The replica's limit on connections bounds this set and {@link #unattached}. */
    private final Set<Connection> connections = new LinkedHashSet<>();

    private final Map<SessionKey, Connection> unattached = new HashMap<>();

    private @Nullable Set<AttestedMessage> heldReceipts;

    ByzantineLogApplier(ByzantineReplicaPort port, @Nullable ChannelStateView channelState, ProofVerifier verifier) {
        this.port = port;
        this.channelState = channelState;
        this.sessions = port.state().sessions();
        this.pool = new RequestPool(port, channelState, verifier);
    }

    /** A correct replica has verified the entry. A record that is out of order has no effect, and stays in the pool. */
    void read(ByzantineEntry entry) {
        port.advance(entry.stampMillis());
        entry.batch().requests().forEach(request -> read(SignedRecord.of(request, port)));
        entry.batch().messages().forEach(message -> read(SignedRecord.of(message, port, channelState)));
    }

    /**
     * Attaches a client now, or when its session opens. This replica may be behind, so only a later log entry can show
     * that the session does not exist.
     */
    void serve(Connection connection, long session) {
        SessionKey sessionKey = new SessionKey(connection.peer(), session);
        connections.add(connection);
        connection.onEnd(() -> {
            connections.remove(connection);
            unattached.remove(sessionKey, connection);
        });
        SessionState known = sessions.peek(session, sessionKey.client());
        if (known != null) {
            port.attach(connection, known);
            return;
        }
        Connection earlier = unattached.put(sessionKey, connection);
        if (earlier != null) {
            earlier.close();
        }
    }

    /**
     * Defers receipts until {@link #releaseReceipts}, so that no unacknowledged value is dropped. A snapshot includes
     * the values that are unacknowledged when its commands have finished, and replicas differ in how much of the log
     * they have read by then.
     */
    void holdReceipts() {
        heldReceipts = new LinkedHashSet<>();
    }

    void releaseReceipts() {
        Set<AttestedMessage> held = requireNonNull(heldReceipts);
        heldReceipts = null;
        held.forEach(this::message);
    }

    void close() {
        List.copyOf(connections).forEach(Connection::close);
    }

    @Override
    public void request(PeerIdentity client, ClientRequest request) {
        if (request instanceof ClientRequest.Open open) {
            open(new SessionKey(client, open.session(client)), open);
        } else if (request instanceof ClientRequest.Submit submit) {
            submit(new SessionKey(client, submit.session()), submit);
        }
    }

    @Override
    public void message(AttestedMessage message) {
        if (heldReceipts != null
                && heldReceipts.size() < MAX_HELD_RECEIPTS
                && requireNonNull(channelState).isValueAck(message.content())) {
            heldReceipts.add(message);
        } else {
            port.routing().router().logged(message.from(), message.content());
        }
    }

    private void read(SignedRecord item) {
        if (item.advanceIfInOrder(new HashMap<>())) {
            pool.logged(item.key());
            item.apply(this);
        }
    }

    private void open(SessionKey sessionKey, ClientRequest.Open open) {
        if (!open.isValidAt(sessions.nowMillis(), port.context().config().sessionLifetime())) {
            refuse(
                    sessionKey,
                    new Frame.Refused(
                            "The client's clock is over half a session's lifetime from the cluster's; set it."));
            return;
        }
        SessionState session = sessions.open(sessionKey.session(), sessionKey.client());
        if (session == null) {
            refuse(
                    sessionKey,
                    new Frame.Refused("The partition has " + SessionTable.MAX_SESSIONS + " sessions; share clients."));
            return;
        }
        Connection connection = unattached.remove(sessionKey);
        if (connection != null) {
            port.attach(connection, session);
        }
    }

    private void submit(SessionKey sessionKey, ClientRequest.Submit submit) {
        SessionState session = sessions.peek(sessionKey.session(), sessionKey.client());
        if (session == null) {
            refuse(sessionKey, new Frame.Expired());
        } else if (submit.provesLiveness(
                session.highestNumber(),
                sessions.nowMillis(),
                port.context().config().sessionLifetime())) {
            port.submit(submit.session(), submit.requests());
        }
    }

    private void refuse(SessionKey sessionKey, Frame why) {
        Connection connection = unattached.get(sessionKey);
        if (connection != null) {
            connection.finish(why);
        }
    }
}
