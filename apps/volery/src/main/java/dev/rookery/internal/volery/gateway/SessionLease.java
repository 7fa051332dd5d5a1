package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.SessionCommands;

/**
 * A connection's lease on its session, renewed as long as the client sends something.
 *
 * <p>A client assumes that its session is alive until it has received nothing for two thirds of the timeout. So the
 * gateway sends to the client only while the session is certain to live that much longer.
 */
final class SessionLease {
    final long session;
    final long epoch;
    final int timeoutMillis;

    private final GatewayServer server;
    private final GatewayConnection connection;
    private final String secret;

    /** The send time of the last renewal that succeeded. */
    private long renewedMillis;

    private boolean renewing;
    private boolean activeDuringRenewal;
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

    /**
     * Whether the gateway may send to the client. If not, the client's next ping renews the lease and resumes the
     * connection.
     */
    boolean isSafe() {
        return overdueMillis() < timeoutMillis / 3;
    }

    /**
     * Renews the lease if a renewal is due. Called only on activity of the client; otherwise events would keep a frozen
     * client's session alive.
     */
    void renewIfDue() {
        if (renewing) {
            activeDuringRenewal = true;
        } else if (overdueMillis() >= 0 && !released) {
            renewing = true;
            activeDuringRenewal = false;
            long sentMillis = GatewayServer.millis();
            server.sessionClient.send(
                    new SessionCommands.Renew(session, secret),
                    current -> renewed(current, sentMillis),
                    connection::fail);
        }
    }

    /** Stops renewing, because the session is being closed. A renewal that then finds no session is not an error. */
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
            if (activeDuringRenewal && connection.isOpen()) {
                renewIfDue();
            }
            connection.resume();
        } else if (!released) {
            connection.close();
        }
    }
}
