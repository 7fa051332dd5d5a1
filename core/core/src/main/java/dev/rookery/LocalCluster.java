package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.config.ByzantineSettings;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole cluster in this JVM: real replicas, engines and sockets, on loopback ports that the system picks. It keeps
 * data in memory, unless its settings name a data directory or the engine {@code raft}, which without a directory gets
 * a temporary one. Any thread may call it.
 */
public final class LocalCluster implements AutoCloseable {
    private static final Duration WAIT_TIMEOUT = Duration.ofMinutes(1);

    private volatile ClusterConfig config;

    /** The number for the next partition. Guarded by this. */
    private int nextPartition;

    private final Supplier<? extends StateMachine> service;
    private final PartitioningOracle oracle;
    private final Map<String, Server> servers = new ConcurrentHashMap<>();

    /** The data directory, if it was created for this cluster and is deleted with it. */
    private final @Nullable Path temporary;

    private LocalCluster(ClusterConfig settings, Supplier<? extends StateMachine> service) {
        this.temporary =
                settings.dataDirectory().isEmpty() && Engines.isDurable(settings.engine()) ? newDirectory() : null;
        this.config = temporary == null
                ? settings
                : settings.toBuilder().dataDirectory(temporary).build();
        this.nextPartition = settings.partitionBound();
        this.service = service;
        this.oracle = service.get().oracle();
    }

    /** Starts to describe a cluster. The supplier makes a new instance of the service on each call. */
    public static Builder of(Supplier<? extends StateMachine> service) {
        return new Builder(service);
    }

    public ClusterConfig config() {
        return config;
    }

    /** A new client, for the caller to close. */
    public Client client() {
        return clientBuilder().connect();
    }

    public Client.Builder clientBuilder() {
        return Client.builder(config).oracle(oracle);
    }

    /** The status of all nodes, with digests. */
    public ClusterStatus status() {
        return ClusterStatus.fetchWithDigests(config);
    }

    /** Starts one more partition, and returns its number once it has its share of the slots. */
    public synchronized int addPartition() {
        ByzantineSettings.refuse(config, "changes of partitions");
        int partition = nextPartition++;
        List<Node> nodes = LoopbackNodes.nodes(
                partition,
                partition + 1,
                config.nodes(config.nodes().get(0).partition()).size());
        config = config.toBuilder()
                .initialPartitions(config.initialPartitions())
                .nodes(Stream.concat(config.nodes().stream(), nodes.stream()).toList())
                .build();
        nodes.forEach(this::start);
        Admin.of(config).addPartition(partition);
        return partition;
    }

    /** Moves a partition's keys to the others, and stops its nodes. */
    public synchronized void removePartition(int partition) {
        Admin.of(config).removePartition(partition);
        config.nodes(partition).forEach(node -> crash(node.name()));
        config = config.toBuilder()
                .initialPartitions(config.initialPartitions())
                .nodes(config.nodes().stream()
                        .filter(node -> node.partition() != partition)
                        .toList())
                .build();
    }

    /**
     * The name of the node that leads a partition, or {@link Node#ORACLE}. Waits up to a minute for there to be one.
     */
    public String leader(int partition) {
        if (config.nodes(partition).isEmpty()) {
            throw new IllegalArgumentException("The cluster has no partition " + partition + ".");
        }
        Predicate<NodeStatus> leads = node -> node.partition() == partition && node.leader();
        return waitFor(
                        NodeName.ofGroup(partition) + " to have a leader",
                        nodes -> nodes.stream().filter(leads).count() == 1)
                .stream()
                .filter(leads)
                .findFirst()
                .orElseThrow()
                .name();
    }

    /** Stops a node, such as {@code p0r1}. It loses all that it holds in memory. */
    public void crash(String node) {
        Server server = servers.remove(config.node(node).name());
        if (server != null) {
            server.crash();
        }
    }

    /** Starts a node again, crashing it first if it runs, and waits up to a minute for it to be ready. */
    public void restart(String node) {
        crash(node);
        start(config.node(node));
        waitFor(
                node + " to rejoin",
                nodes -> nodes.stream().anyMatch(status -> status.name().equals(node) && status.ready()));
    }

    @Override
    public void close() {
        // In parallel, since each server waits for its own threads.
        List<CompletableFuture<Void>> closing = List.copyOf(servers.keySet()).stream()
                .map(node -> CompletableFuture.runAsync(
                        () -> stop(node), task -> new Thread(task, "rookery-close-" + node).start()))
                .toList();
        closing.forEach(CompletableFuture::join);
        try {
            if (temporary != null) {
                DurableFiles.deleteTree(temporary);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Data that is about to be deleted needs no snapshot. */
    private void stop(String node) {
        Server server = servers.get(node);
        if (server != null && temporary == null) {
            server.close();
        }
        crash(node);
    }

    private void start(Node node) {
        servers.put(node.name(), Server.start(config, node.name(), service.get()));
    }

    private static Path newDirectory() {
        try {
            return Files.createTempDirectory("rookery-");
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot make a temporary directory for the cluster's data.", e);
        }
    }

    private List<NodeStatus> waitFor(String what, Predicate<List<NodeStatus>> condition) {
        long startNanos = System.nanoTime();
        while (true) {
            List<NodeStatus> nodes = StatusProbe.ask(config, false);
            if (condition.test(nodes)) {
                return nodes;
            }
            if (System.nanoTime() - startNanos > WAIT_TIMEOUT.toNanos()
                    || Thread.currentThread().isInterrupted()) {
                throw new IllegalStateException("Gave up waiting for " + what + ": " + nodes);
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    /** A local cluster's shape and settings. */
    public static final class Builder {
        private final Supplier<? extends StateMachine> service;
        // A unique name keeps this cluster apart from an earlier one whose ports the system hands out again.
        private final ClusterConfig.Builder settings =
                ClusterConfig.builder().name("local-" + UUID.randomUUID()).inMemoryByDefault();
        private int partitions = 1;
        private int replicas = 3;

        private Builder(Supplier<? extends StateMachine> service) {
            this.service = requireNonNull(service);
        }

        /** Default: 1. */
        public Builder partitions(int partitions) {
            this.partitions = inRange(partitions, 128, "partitions");
            return this;
        }

        /**
         * The number of replicas of each partition, and of the location oracle if the placement is dynamic. Default: 3.
         */
        public Builder replicas(int replicas) {
            this.replicas = inRange(replicas, 15, "replicas in a partition");
            return this;
        }

        /** Changes any setting but the nodes, as in {@code configure(c -> c.workers(4))}. */
        public Builder configure(Consumer<ClusterConfig.Builder> change) {
            change.accept(settings);
            return this;
        }

        /** Starts every node, and waits until all are ready. */
        public LocalCluster start() {
            LocalCluster cluster = new LocalCluster(
                    settings.nodes(LoopbackNodes.nodes(settings.needsOracle() ? Node.ORACLE : 0, partitions, replicas))
                            .build(),
                    service);
            boolean started = false;
            try {
                cluster.config.nodes().forEach(cluster::start);
                cluster.waitFor("the cluster to start", nodes -> nodes.stream().allMatch(NodeStatus::ready));
                started = true;
                return cluster;
            } finally {
                if (!started) {
                    cluster.close();
                }
            }
        }

        private static int inRange(int count, int most, String what) {
            if (count < 1 || count > most) {
                throw new IllegalArgumentException(
                        "A local cluster has 1 to " + most + " " + what + ", not " + count + ".");
            }
            return count;
        }
    }
}
