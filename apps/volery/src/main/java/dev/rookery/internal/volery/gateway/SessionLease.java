package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.SessionCommands;

/**
 * A connection's hold on its session. It is renewed while the client is heard.
 *
 * <p>A client takes its session for alive until it has heard nothing for two thirds of the timeout. So it is told something only while the
 * session is sure to live that long.
 */
final class SessionLease {
    final long session;
    final long epoch;
    final int timeoutMillis;

    private final GatewayServer server;
    private final GatewayConnection connection;
    private final String secret;

    /** When the last renewal that has come back was sent. */
    private long renewedMillis;

    private boolean renewing;
    private boolean heardMeanwhile;
    private boolean released;

    SessionLease(
            GatewayServer server,
            GatewayConnection connection,
            SessionCommands.Attach attach,
            long epoch,
            long sentMillis) {
        this.server = server;
        this.connection = connection;
        this.session = attach.session();
        this.secret = attach.secret();
        this.timeoutMillis = attach.timeoutMillis();
        this.epoch = epoch;
        this.renewedMillis = sentMillis;
    }

    /** Whether the client may be told something. If not, its next ping renews the lease, which resumes the connection. */
    boolean isSafe() {
        return overdueMillis() < timeoutMillis / 3;
    }

    /** The client has been heard. Nothing else renews it, or events would keep a frozen client's session alive. */
    void keep() {
        if (renewing) {
            heardMeanwhile = true;
        } else if (overdueMillis() >= 0 && !released) {
            renewing = true;
            heardMeanwhile = false;
            long sentMillis = GatewayServer.millis();
            server.upkeep.send(
                    new SessionCommands.Renew(session, secret),
                    current -> renewed(current, sentMillis),
                    connection::fail);
        }
    }

    /** The session is being closed, so it is no news that it has gone. */
    void release() {
        released = true;
    }

    private long overdueMillis() {
        return GatewayServer.millis() - renewedMillis - SessionCommands.renewalMillis(timeoutMillis);
    }

    private void renewed(long currentEpoch, long sentMillis) {
        renewing = false;
        if (currentEpoch == epoch) {
            renewedMillis = sentMillis;
            if (heardMeanwhile && connection.isOpen()) {
                keep();
            }
            connection.resume();
        } else if (!released) {
            connection.close();
        }
    }
}
