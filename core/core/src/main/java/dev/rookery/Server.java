package dev.rookery;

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
     * Loads the node's latest snapshot if it has one, binds its ports and returns; it joins its partition in the background. A partition's first start waits for
     * all its replicas.
     *
     * @param service an instance that no other server uses
     * @throws IllegalArgumentException if the node or the engine is unknown, or the data directory is not set, is in use or
     *     contradicts the settings
     * @throws UncheckedIOException if a port cannot be bound, or the data is damaged
     */
    public static Server start(ClusterConfig config, String node, StateMachine service) {
        return new Server(ReplicaServer.start(config, config.node(node), service));
    }

    /** Completes when the server has stopped: normally after {@link #close()}, or with the fault that stopped it. */
    public CompletableFuture<Void> stopped() {
        return host.stopped();
    }

    /** For checks of liveness and readiness. It asks the replica's thread, and waits. */
    public Health health() {
        return host.control().health();
    }

    /** Says in sentences what is wrong with a server that still runs, such as a disk that does not answer. It does not wait. */
    public Optional<String> problem() {
        return Optional.of(host.control().problems()).filter(text -> !text.isEmpty());
    }

    /**
     * Keeps meters named {@code rookery.*} in that registry, until the server stops.
     *
     * @throws IllegalStateException if it has one already
     */
    public void publishMetrics(MeterRegistry registry) {
        host.control().publishMetrics(registry);
    }

    /**
     * Prepares to {@link #close()}. A leader takes no more commands, answers those that it took, and with {@code raft}
     * has another replica lead, so that clients need not wait for an election. It gives each step about one leader
     * timeout, and skips what cannot be done.
     */
    public void drain() {
        host.control().drain();
    }

    /**
     * Stops, and waits until its threads and ports are gone. With {@code raft} it first writes a snapshot, so that the next start runs no
     * command again. A thread whose handler or disk hangs is left behind after some seconds, and the data directory then stays locked until the disk answers.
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
