package dev.rookery;

import dev.rookery.internal.host.ReplicaHost;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** One running replica. */
public final class Server implements AutoCloseable {
    private final ReplicaHost host;

    private Server(ReplicaHost host) {
        this.host = host;
    }

    /**
     * Loads the node's latest snapshot if it has one, binds its ports and returns; it joins its partition in the background. A partition's first start waits for
     * all its replicas.
     *
     * @param service an instance that no other server uses
     * @throws IllegalArgumentException if the node or the engine is unknown, or the data directory is in use or contradicts the
     *     settings
     * @throws UncheckedIOException if a port cannot be bound, or the data is damaged
     */
    public static Server start(ClusterConfig config, String node, StateMachine service) {
        return new Server(ReplicaHost.start(config, config.node(node), service));
    }

    /** Completes when the server has stopped: normally after {@link #close()}, or with the fault that stopped it. */
    public CompletableFuture<Void> stopped() {
        return host.stopped();
    }

    /** Stops, and waits until its threads and ports are gone. */
    @Override
    public void close() {
        host.close();
    }
}
