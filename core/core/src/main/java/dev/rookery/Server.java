package dev.rookery;

import dev.rookery.internal.recovery.OldLogCheck;
import dev.rookery.internal.server.ReplicaServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One running replica. Any thread may call it. */
public final class Server implements AutoCloseable {
    private final ReplicaServer host;

    private Server(ReplicaServer host) {
        this.host = host;
    }

    /**
     * Loads the node's latest snapshot if it has one, binds its ports and returns; it joins its partition in the
     * background. A partition's first start waits for all its replicas.
     *
     * @param service an instance that no other server uses
     * @throws IllegalArgumentException if the node or the engine is unknown, or the data directory is not set, is in
     *     use, contradicts the settings, or has an earlier release's log that would now give other results
     * @throws UncheckedIOException if a port cannot be bound, or the data is damaged
     */
    public static Server start(ClusterConfig config, String node, StateMachine service) {
        OldLogCheck.beforeStart(config, config.node(node), service);
        return new Server(ReplicaServer.start(config, config.node(node), service));
    }

    /** Completes when the server has stopped: normally after {@link #close()}, or with the fault that stopped it. */
    public CompletableFuture<Void> stopped() {
        return host.stopped();
    }

    /** For liveness and readiness checks. It queries the replica's protocol thread, and waits for the answer. */
    public Health health() {
        return host.control().health();
    }

    /**
     * Describes what is wrong with a running server, such as a disk that does not respond; empty if nothing is. It does
     * not block.
     */
    public Optional<String> problem() {
        return Optional.of(host.control().problems()).filter(text -> !text.isEmpty());
    }

    /**
     * Publishes meters named {@code rookery.*} in the registry, until the server stops.
     *
     * @throws IllegalStateException if the server already publishes to a registry
     */
    public void publishMetrics(MeterRegistry registry) {
        host.control().publishMetrics(registry);
    }

    /**
     * Prepares for {@link #close()}. A leader stops accepting commands, answers the commands that it has accepted, and
     * with {@code raft} transfers leadership, so that clients need not wait for an election. If the stop will leave no majority, or no
     * replica of the active build, the partition takes no commands from now on, so that another build can take over.
     * Each of these phases gets about one leader timeout, and is skipped if it cannot be done. The last replica of the
     * active build waits up to five for its open commands, since the standbys cannot finish them.
     */
    public void drain() {
        host.control().drain();
    }

    /**
     * Stops the server, and waits until its threads have ended and its ports are closed. With {@code raft} it first
     * writes a snapshot, so that the next start replays no command. A thread whose handler or disk hangs is abandoned
     * after some seconds, and the data directory then stays locked until the disk responds.
     */
    @Override
    public void close() {
        host.close();
    }

    /** Stops with no snapshot. */
    void crash() {
        host.crash();
    }
}
