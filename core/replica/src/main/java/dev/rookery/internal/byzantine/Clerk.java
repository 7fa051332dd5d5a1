package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.net.Connection;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Ward;
import dev.rookery.internal.session.Session;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Peer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the log into one copy of the partition, and has each client that is connected here told of its session. */
final class Clerk implements Item.Desk {
    /** Beyond it, a cut may differ from the peers'. To drop a receipt would be worse, since none is sent to one replica alone. */
    static final int MAX_HELD_RECEIPTS = 1 << 18;

    private record Claim(Peer client, long session) {}

    final Ward ward;
    final Pool pool;
    final Crossing.@Nullable Testimony testimony;

    private final Sessions sessions;

    /** The limit on connections bounds both. */
    private final Set<Connection> connections = new LinkedHashSet<>();

    private final Map<Claim, Connection> unattached = new HashMap<>();

    private @Nullable Set<Fact> heldReceipts;

    Clerk(Ward ward, Crossing.@Nullable Testimony testimony, Examiner examiner) {
        this.ward = ward;
        this.testimony = testimony;
        this.sessions = ward.site().sessions();
        this.pool = new Pool(ward, testimony, examiner);
    }

    /** An honest replica has checked it. An item that comes before its turn has no effect, and goes on waiting. */
    void read(Entry entry) {
        ward.advance(entry.stampMillis());
        entry.bundle().requests().forEach(request -> read(Item.of(request, ward)));
        entry.bundle().facts().forEach(fact -> read(Item.of(fact, ward, testimony)));
    }

    /** This replica may not have read the session's opening yet, so only the log can say that there is none. */
    void serve(Connection connection, long session) {
        Claim claim = new Claim(connection.peer(), session);
        connections.add(connection);
        connection.onEnd(() -> {
            connections.remove(connection);
            unattached.remove(claim, connection);
        });
        Session known = sessions.peek(session, claim.client());
        if (known != null) {
            ward.attach(connection, known);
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
        Set<Fact> held = requireNonNull(heldReceipts);
        heldReceipts = null;
        held.forEach(this::message);
    }

    void close() {
        List.copyOf(connections).forEach(Connection::close);
    }

    @Override
    public void request(Peer client, Request request) {
        if (request instanceof Request.Open open) {
            open(new Claim(client, open.session(client)), open);
        } else if (request instanceof Request.Submit submit) {
            submit(new Claim(client, submit.session()), submit);
        }
    }

    @Override
    public void message(Fact message) {
        if (heldReceipts != null
                && heldReceipts.size() < MAX_HELD_RECEIPTS
                && requireNonNull(testimony).isReceipt(message.content())) {
            heldReceipts.add(message);
        } else {
            ward.crossing().logged(message.from(), message.content());
        }
    }

    private void read(Item item) {
        if (item.takeTurn(new HashMap<>())) {
            pool.logged(item.key());
            item.apply(this);
        }
    }

    private void open(Claim claim, Request.Open open) {
        if (!open.isGoodAt(sessions.nowMillis(), ward.site().config().sessionLifetime())) {
            turnAway(
                    claim,
                    new Frame.Refused(
                            "The client's clock is over half a session's lifetime from the cluster's; set it."));
            return;
        }
        Session session = sessions.open(claim.session(), claim.client());
        if (session == null) {
            turnAway(
                    claim,
                    new Frame.Refused("The partition has " + Sessions.MAX_SESSIONS + " sessions; share clients."));
            return;
        }
        Connection connection = unattached.remove(claim);
        if (connection != null) {
            ward.attach(connection, session);
        }
    }

    private void submit(Claim claim, Request.Submit submit) {
        Session session = sessions.peek(claim.session(), claim.client());
        if (session == null) {
            turnAway(claim, new Frame.Expired());
        } else if (submit.isNews(
                session.highestNumber(),
                sessions.nowMillis(),
                ward.site().config().sessionLifetime())) {
            ward.submit(submit.session(), submit.requests());
        }
    }

    private void turnAway(Claim claim, Frame why) {
        Connection connection = unattached.get(claim);
        if (connection != null) {
            connection.finish(why);
        }
    }
}
