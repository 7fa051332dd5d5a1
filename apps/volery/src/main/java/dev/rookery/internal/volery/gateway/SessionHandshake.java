package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.CountNodes;
import dev.rookery.internal.volery.tree.SessionCommands;
import dev.rookery.internal.volery.wire.Connect;
import dev.rookery.internal.volery.wire.ErrorCodeException;

/**
 * Answers a connection's first frame: creates a session, resumes the session that the frame names, or reports that the
 * session has expired.
 */
final class SessionHandshake {
    private static final int PASSWORD_BYTES = 16;

    private final GatewayServer server;
    private final GatewayConnection connection;
    private final long seenZxid;
    private final byte[] password;
    private final SessionCommands.Attach attach;
    private final Connect request;

    SessionHandshake(GatewayServer server, GatewayConnection connection, byte[] frame) throws ErrorCodeException {
        this.server = server;
        this.connection = connection;

        request = Connect.parse(frame);
        boolean fresh = request.session() == 0;
        seenZxid = Math.max(0, request.lastZxidSeen());
        password = fresh ? new byte[PASSWORD_BYTES] : request.password();
        if (fresh) {
            server.random.nextBytes(password);
        }
        attach = new SessionCommands.Attach(
                fresh ? server.random.nextLong(1, Long.MAX_VALUE) : request.session(),
                AuthInfo.hash("SHA-256", password),
                Math.max(
                        server.settings.minTimeoutMillis(),
                        Math.min(server.settings.maxTimeoutMillis(), request.timeoutMillis())),
                fresh);
    }

    void start() {
        if (attach.fresh()) {
            checkZxid();
        } else {
            // Attach needs every partition, and Renew only the session's own. Renewing first keeps the session alive
            // while another partition is down.
            server.sessionClient.send(
                    new SessionCommands.Renew(attach.session(), attach.secret()),
                    epoch -> {
                        if (epoch == SessionCommands.GONE) {
                            expired();
                        } else {
                            checkZxid();
                        }
                    },
                    connection::fail);
        }
    }

    /** A client's zxid becomes a floor for the cluster's clocks, so the cluster must already have reached that zxid. */
    private void checkZxid() {
        if (seenZxid <= server.zxid()) {
            attach();
            return;
        }
        server.callClient.send(
                new CountNodes(),
                totals -> {
                    server.observeZxid(totals.zxid());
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
        long sentMillis = GatewayServer.millis();
        server.sessionClient.send(
                attach,
                epoch -> {
                    if (epoch != SessionCommands.GONE) {
                        respond(attach.timeoutMillis(), attach.session(), password);
                        connection.begin(new SessionLease(server, connection, attach, epoch, sentMillis), seenZxid);
                    } else {
                        expired();
                    }
                },
                connection::fail);
    }

    private void expired() {
        respond(0, 0, new byte[PASSWORD_BYTES]);
        connection.closeAfterFlush();
    }

    private void respond(int timeoutMillis, long session, byte[] sessionPassword) {
        connection.send(request.response(timeoutMillis, session, sessionPassword));
    }
}
