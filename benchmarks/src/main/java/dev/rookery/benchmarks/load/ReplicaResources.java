package dev.rookery.benchmarks.load;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.internal.testsupport.TcpProxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What a subject's JVM offers its replicas: their number, a place for shared memory, and the links between them. */
public final class ReplicaResources {
    public static final int REPLICAS = 3;

    private final Path memoryDirectory;
    private final boolean proxied;
    private final List<TcpProxy> proxies = new CopyOnWriteArrayList<>();

    public ReplicaResources(Path memoryDirectory, boolean proxied) {
        this.memoryDirectory = memoryDirectory;
        this.proxied = proxied;
    }

    /** For files that processes map to share memory. It is deleted with the JVM's temporary directory. */
    public Path memoryDirectory() {
        return memoryDirectory;
    }

    /**
     * The loopback port at which the other replicas must call one that listens on {@code port}. Clients go directly.
     */
    public int portForReplicas(int port) {
        if (!proxied) {
            return port;
        }
        TcpProxy proxy = new TcpProxy();
        proxy.forwardTo(port);
        proxies.add(proxy);
        return proxy.port();
    }

    /** Adds that much in each direction of each link between replicas. */
    public void delayLinks(Duration delay) {
        if (proxies.isEmpty()) {
            throw new BenchmarkFailedException("The links of this subject pass no proxy.");
        }
        proxies.forEach(proxy -> proxy.delay(delay));
    }
}
