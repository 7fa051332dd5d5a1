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

/** Reads the log into one copy of the partition, and has each client that is connected here told of its session. */
final class ByzantineLogApplier implements SignedRecord.Desk {
    /** Beyond it, a cut may differ from the peers'. To drop a receipt would be worse, since none is sent to one replica alone. */
    static final int MAX_HELD_RECEIPTS = 1 << 18;

    private record Claim(PeerIdentity client, long session) {}

    final ByzantineReplicaPort port;
    final RequestPool pool;
    final @Nullable ChannelStateView channelState;

    private final SessionTable sessions;

    /** The limit on connections bounds both. */
    private final Set<Connection> connections = new LinkedHashSet<>();

    private final Map<Claim, Connection> unattached = new HashMap<>();

    private @Nullable Set<AttestedMessage> heldReceipts;

    ByzantineLogApplier(ByzantineReplicaPort port, @Nullable ChannelStateView channelState, ProofVerifier verifier) {
        this.port = port;
        this.channelState = channelState;
        this.sessions = port.state().sessions();
        this.pool = new RequestPool(port, channelState, verifier);
    }

    /** An honest replica has checked it. An item that comes before its turn has no effect, and goes on waiting. */
    void read(ByzantineEntry entry) {
        port.advance(entry.stampMillis());
        entry.bundle().requests().forEach(request -> read(SignedRecord.of(request, port)));
        entry.bundle().facts().forEach(fact -> read(SignedRecord.of(fact, port, channelState)));
    }

    /** This replica may not have read the session's opening yet, so only the log can say that there is none. */
    void serve(Connection connection, long session) {
        Claim claim = new Claim(connection.peer(), session);
        connections.add(connection);
        connection.onEnd(() -> {
            connections.remove(connection);
            unattached.remove(claim, connection);
        });
        SessionState known = sessions.peek(session, claim.client());
        if (known != null) {
            port.attach(connection, known);
            return;
        }
        Connection earlier = unattached.put(claim, connection);
        if (earlier != null) {
            earlier.close();
        }
    }

    /**
     * From now until {@link #releaseReceipts}, no value is forgotten. A cut takes the values that are kept when its commands
     * have finished, and without this, replicas would differ in how much of the log they had read by then.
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
            open(new Claim(client, open.session(client)), open);
        } else if (request instanceof ClientRequest.Submit submit) {
            submit(new Claim(client, submit.session()), submit);
        }
    }

    @Override
    public void message(AttestedMessage message) {
        if (heldReceipts != null
                && heldReceipts.size() < MAX_HELD_RECEIPTS
                && requireNonNull(channelState).isReceipt(message.content())) {
            heldReceipts.add(message);
        } else {
            port.routing().router().logged(message.from(), message.content());
        }
    }

    private void read(SignedRecord item) {
        if (item.takeTurn(new HashMap<>())) {
            pool.logged(item.key());
            item.apply(this);
        }
    }

    private void open(Claim claim, ClientRequest.Open open) {
        if (!open.isGoodAt(sessions.nowMillis(), port.context().config().sessionLifetime())) {
            turnAway(
                    claim,
                    new Frame.Refused(
                            "The client's clock is over half a session's lifetime from the cluster's; set it."));
            return;
        }
        SessionState session = sessions.open(claim.session(), claim.client());
        if (session == null) {
            turnAway(
                    claim,
                    new Frame.Refused("The partition has " + SessionTable.MAX_SESSIONS + " sessions; share clients."));
            return;
        }
        Connection connection = unattached.remove(claim);
        if (connection != null) {
            port.attach(connection, session);
        }
    }

    private void submit(Claim claim, ClientRequest.Submit submit) {
        SessionState session = sessions.peek(claim.session(), claim.client());
        if (session == null) {
            turnAway(claim, new Frame.Expired());
        } else if (submit.isNews(
                session.highestNumber(),
                sessions.nowMillis(),
                port.context().config().sessionLifetime())) {
            port.submit(submit.session(), submit.requests());
        }
    }

    private void turnAway(Claim claim, Frame why) {
        Connection connection = unattached.get(claim);
        if (connection != null) {
            connection.finish(why);
        }
    }
}
