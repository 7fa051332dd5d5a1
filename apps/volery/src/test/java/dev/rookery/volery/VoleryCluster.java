package dev.rookery.volery;

import dev.rookery.ClusterConfig;
import dev.rookery.LocalCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import org.apache.zookeeper.ZooKeeper;

/** A cluster that runs Volery, with the gateways and clients that a test starts. */
final class VoleryCluster implements AutoCloseable {
    final LocalCluster cluster;

    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

    VoleryCluster(int partitions, int replicas) {
        this(partitions, replicas, settings -> {});
    }

    VoleryCluster(int partitions, int replicas, Consumer<ClusterConfig.Builder> change) {
        cluster = LocalCluster.of(Volery::new)
                .partitions(partitions)
                .replicas(replicas)
                .configure(settings -> change.accept(settings.engine("raft").maxCommandBytes(Volery.MAX_COMMAND_BYTES)))
                .start();
    }

    Gateway gateway() {
        return gateway(builder -> {});
    }

    Gateway gateway(Consumer<Gateway.Builder> change) {
        Gateway.Builder builder =
                Gateway.of(cluster.config()).sessionTimeouts(Duration.ofMillis(500), Duration.ofMinutes(1));
        change.accept(builder);
        return own(builder.start());
    }

    ZooKeeper client(Gateway gateway) throws IOException {
        return own(new ZooKeeper(gateway.connectString(), 30_000, event -> {}));
    }

    /** Has it closed with the rest, and before what was started earlier. */
    <T extends AutoCloseable> T own(T thing) {
        started.push(thing);
        return thing;
    }

    @Override
    public void close() throws Exception {
        try (cluster) {
            // Side by side, since each of ZooKeeper's clients takes a tenth of a second.
            List<Thread> closing = started.stream()
                    .filter(thing -> !(thing instanceof Gateway))
                    .map(thing -> new Thread(() -> close(thing)))
                    .toList();
            closing.forEach(Thread::start);
            for (Thread thread : closing) {
                thread.join();
            }
            started.stream().filter(Gateway.class::isInstance).forEach(VoleryCluster::close);
        }
    }

    private static void close(AutoCloseable thing) {
        try {
            thing.close();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
