package dev.rookery.benchmarks.cluster;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.PartitioningOracle;
import dev.rookery.Server;
import dev.rookery.StateMachine;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.testsupport.TcpProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Clusters in this JVM, for the length of one experiment: real replicas, engines and sockets. */
public final class Testbed implements AutoCloseable {
    /** Places the keys that {@link #key} makes. Replicas call it on each access, so it must be very cheap. */
    public static final PartitioningOracle ORACLE = key -> key.charAt(0) - 'a';

    private static final long POLL_MILLIS = 20;

    /** One cluster and its client. */
    public static final class Cluster {
        private final Client client;
        private final CommandLoad<Command<?>> load;
        private final ClusterConfig config;
        private final List<TcpProxy> proxies;

        private Cluster(ClusterConfig config, PartitioningOracle oracle, List<TcpProxy> proxies) {
            this.config = config;
            this.proxies = proxies;
            this.client = Client.builder(config)
                    .oracle(oracle)
                    .maxOpenCalls(CommandLoad.MAX_OUTSTANDING)
                    .connect();
            this.load = new CommandLoad<>(client::submit);
        }

        public Client client() {
            return client;
        }

        public CommandLoad<Command<?>> load() {
            return load;
        }

        /** The bytes so far in both directions, without TCP's headers. */
        public long bytesBetweenPartitions() {
            if (proxies.isEmpty()) {
                throw new IllegalStateException("Only a proxy counts bytes; start the cluster with a delay.");
            }
            return TcpProxy.bytes(proxies);
        }
    }

    private final int replicas;
    private final List<Cluster> clusters = new ArrayList<>();
    private final List<Server> servers = new ArrayList<>();

    /** Each partition of each cluster gets that many replicas. */
    public Testbed(int replicas) {
        this.replicas = replicas;
    }

    /** A key that lives on the given partition. */
    public static String key(int partition, int number) {
        return Character.toString('a' + partition) + number;
    }

    /**
     * Starts a cluster that keeps its data in memory, and waits until all its nodes are ready.
     *
     * @param service whose oracle the client gets too
     * @param delay null for direct links between partitions; otherwise they pass through a {@link TcpProxy} that adds
     *     this much each way
     */
    public Cluster start(
            Supplier<StateMachine> service, int partitions, ClusterConfig.Builder settings, @Nullable Duration delay)
            throws InterruptedException {
        // The proxies bind first, so that none takes a port that is meant for a node.
        List<TcpProxy> proxies = Stream.generate(TcpProxy::new)
                .limit(delay == null ? 0 : (long) partitions * replicas)
                .toList();
        List<Node> nodes = LoopbackNodes.nodes(partitions, replicas);
        ClusterConfig config = settings.name("bench-" + UUID.randomUUID())
                .engine("bft-smart")
                .nodes(nodes)
                .build();
        Cluster cluster = new Cluster(config, service.get().oracle(), proxies);
        clusters.add(cluster);
        List<Node> fromOutside = new ArrayList<>(nodes);
        for (int i = 0; delay != null && i < nodes.size(); i++) {
            Node node = nodes.get(i);
            TcpProxy proxy = proxies.get(i);
            proxy.delay(delay);
            proxy.forwardTo(node.port());
            fromOutside.set(
                    i, new Node(node.partition(), node.replica(), node.host(), proxy.port(), node.enginePort()));
        }
        for (Node node : nodes) {
            List<Node> view = new ArrayList<>(config.nodes(node.partition()));
            fromOutside.stream()
                    .filter(other -> other.partition() != node.partition())
                    .forEach(view::add);
            servers.add(Server.start(config.toBuilder().nodes(view).build(), node.name(), service.get()));
        }
        await(
                "every node to be ready",
                () -> StatusProbe.ask(config, false).stream().allMatch(NodeStatus::ready));
        return cluster;
    }

    /**
     * Once the load has ended, waits until the replicas of each partition are at the same position, and compares their
     * digests.
     */
    public void requireEqualDigests() throws InterruptedException {
        for (Cluster cluster : clusters) {
            await(
                    "the replicas to reach one position",
                    () -> ServerCluster.agree(ClusterStatus.fetchWithDigests(cluster.config)));
        }
    }

    @Override
    public void close() {
        clusters.forEach(cluster -> cluster.client.close());
        // In parallel, since each server waits for its own threads.
        List<CompletableFuture<Void>> closing = servers.stream()
                .map(server -> CompletableFuture.runAsync(server::close, task -> new Thread(task, "close").start()))
                .toList();
        closing.forEach(CompletableFuture::join);
        clusters.forEach(cluster -> cluster.proxies.forEach(TcpProxy::close));
    }

    private void await(String what, BooleanSupplier condition) throws InterruptedException {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (servers.stream().anyMatch(server -> server.stopped().isDone())) {
                throw new BenchmarkFailedException("A replica stopped; its log is above.");
            }
            if (System.nanoTime() - startNanos > ChildJvm.TIMEOUT.toNanos()) {
                throw new BenchmarkFailedException("Gave up waiting for " + what + ".");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }
}
