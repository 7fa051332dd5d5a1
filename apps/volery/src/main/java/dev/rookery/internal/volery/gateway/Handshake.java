package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.Census;
import dev.rookery.internal.volery.tree.Identity;
import dev.rookery.internal.volery.tree.Sessions;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.Refusal;
import java.util.Arrays;
import java.util.Objects;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;

/** Answers a connection's first frame with a new session, the session that it names, or the news that that has expired. */
final class Handshake {
    private static final int PASSWORD_BYTES = 16;

    private final Hub hub;
    private final Connection connection;
    private final long seenZxid;
    private final byte[] password;
    private final Sessions.Attach attach;

    /** Some clients leave out the last field, a flag, and expect none in return. */
    private final boolean hasFlag;

    Handshake(Hub hub, Connection connection, byte[] frame) throws Refusal {
        this.hub = hub;
        this.connection = connection;

        ConnectRequest request = new Jute(Arrays.copyOf(frame, frame.length + 1)).read(new ConnectRequest());
        hasFlag = Jute.bytes(request).length <= frame.length;
        boolean fresh = request.getSessionId() == 0;
        seenZxid = Math.max(0, request.getLastZxidSeen());
        password = fresh ? new byte[PASSWORD_BYTES] : Objects.requireNonNullElse(request.getPasswd(), new byte[0]);
        if (fresh) {
            hub.random.nextBytes(password);
        }
        attach = new Sessions.Attach(
                fresh ? hub.random.nextLong(1, Long.MAX_VALUE) : request.getSessionId(),
                Identity.hash("SHA-256", password),
                Math.max(
                        hub.settings.minTimeoutMillis(),
                        Math.min(hub.settings.maxTimeoutMillis(), request.getTimeOut())),
                fresh);
    }

    void start() {
        if (attach.fresh()) {
            checkZxid();
        } else {
            // Attaching takes every partition. This keeps the session alive while any but its own is down.
            hub.upkeep.send(
                    new Sessions.Renew(attach.session(), attach.secret()),
                    epoch -> {
                        if (epoch == Sessions.GONE) {
                            expired();
                        } else {
                            checkZxid();
                        }
                    },
                    connection::fail);
        }
    }

    /** A client's zxid becomes a floor for the cluster's clocks, so it must be one that the cluster has reached. */
    private void checkZxid() {
        if (seenZxid <= hub.zxid()) {
            attach();
            return;
        }
        hub.calls.send(
                new Census(),
                totals -> {
                    hub.saw(totals.zxid());
                    if (seenZxid <= totals.zxid()) {
                        attach();
                    } else {
                        connection.drop("It has seen the zxid 0x" + Long.toHexString(seenZxid)
                                + ", which this cluster has not reached.");
                    }
                },
                connection::fail);
    }

    private void attach() {
        if (!connection.isOpen()) {
            return;
        }
        long sentMillis = Hub.millis();
        hub.upkeep.send(
                attach,
                epoch -> {
                    if (epoch != Sessions.GONE) {
                        respond(attach.timeoutMillis(), attach.session(), password);
                        connection.begin(new Lease(hub, connection, attach, epoch, sentMillis), seenZxid);
                    } else {
                        expired();
                    }
                },
                connection::fail);
    }

    private void expired() {
        respond(0, 0, new byte[PASSWORD_BYTES]);
        connection.finish();
    }

    private void respond(int timeoutMillis, long session, byte[] sessionPassword) {
        byte[] response = Jute.bytes(new ConnectResponse(0, timeoutMillis, session, sessionPassword, false));
        connection.send(hasFlag ? response : Arrays.copyOf(response, response.length - 1));
    }
}
