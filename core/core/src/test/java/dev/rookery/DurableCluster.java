package dev.rookery;

import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Real servers on {@code raft} in this JVM, whose files and members a test can change. */
public final class DurableCluster implements AutoCloseable {
    private final Function<String, StateMachine> services;
    private final Map<String, Server> servers = new ConcurrentHashMap<>();
    private volatile ClusterConfig config;

    /** Starts none of its nodes. */
    public DurableCluster(ClusterConfig config, Function<String, StateMachine> serviceOfNode) {
        this.config = config;
        this.services = serviceOfNode;
    }

    /** With a log that is compacted early. */
    public static ClusterConfig.Builder settings(Path data, int partitions, int replicas) {
        return ClusterConfig.builder()
                .name("durable-" + UUID.randomUUID())
                .engine("raft")
                .dataDirectory(data)
                .snapshotAfterBytes(16 << 10)
                .leaderTimeout(Duration.ofSeconds(1))
                .workers(2)
                .store(StoreKind.valueOf(System.getProperty("store", "memory").toUpperCase(Locale.ROOT)))
                .nodes(LoopbackNodes.nodes(partitions, replicas));
    }

    public static DurableCluster start(
            Path data, int partitions, int replicas, Function<String, StateMachine> services) {
        return new DurableCluster(settings(data, partitions, replicas).build(), services).startAll();
    }

    public DurableCluster startAll() {
        try {
            config.nodes().forEach(node -> start(node.name()));
            awaitReady();
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    public ClusterConfig config() {
        return config;
    }

    /** For the nodes that start from now on. */
    public void list(Node node) {
        config = config.toBuilder()
                .nodes(Stream.concat(
                                config.nodes().stream()
                                        .filter(other -> !other.name().equals(node.name())),
                                Stream.of(node))
                        .toList())
                .build();
    }

    /** Lists and starts one node of another partition, or of the location oracle, which makes the placement dynamic. */
    public void startGroup(int partition) {
        List<Node> nodes = LoopbackNodes.nodes(partition, partition + 1, 1);
        config = config.toBuilder()
                .initialPartitions(config.initialPartitions())
                .placement(partition == Node.ORACLE ? PlacementKind.DYNAMIC : config.placement())
                .nodes(Stream.concat(config.nodes().stream(), nodes.stream()).toList())
                .build();
        nodes.forEach(node -> start(node.name()));
    }

    /** For the nodes that start from now on. */
    public DurableCluster use(StoreKind store) {
        config = config.toBuilder().store(store).build();
        return this;
    }

    public Server start(String node) {
        Server server = Server.start(config, node, services.apply(node));
        servers.put(node, server);
        return server;
    }

    public Server server(String node) {
        return servers.get(node);
    }

    /** As a crash does, with no snapshot. */
    public void stop(String... nodes) {
        end(Server::crash, nodes);
    }

    public void stopCleanly(String... nodes) {
        end(Server::close, nodes);
    }

    /** Side by side. */
    private void end(Consumer<Server> how, String... nodes) {
        Stream.of(nodes)
                .map(servers::remove)
                .map(server -> CompletableFuture.runAsync(() -> how.accept(server), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    public Path directory(String node) {
        return config.dataDirectory().orElseThrow().resolve(node);
    }

    public void wipe(String node) throws IOException {
        DurableFiles.deleteTree(directory(node));
    }

    /** The files of a node whose names start so. */
    public List<Path> files(String node, String prefix) throws IOException {
        try (Stream<Path> files = Files.walk(directory(node))) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .sorted()
                    .toList();
        } catch (UncheckedIOException deletedMeanwhile) {
            return files(node, prefix);
        }
    }

    public Client.Builder client() {
        return Client.builder(config).oracle(services.apply("client").oracle()).timeout(Clusters.PATIENCE);
    }

    public Admin admin() {
        return Admin.of(config).withTimeout(Clusters.PATIENCE);
    }

    public String leader(int partition) {
        return Clusters.patiently()
                .until(
                        () -> running()
                                .filter(node -> node.partition() == partition && node.leader())
                                .toList(),
                        leaders -> leaders.size() == 1)
                .get(0)
                .name();
    }

    public String follower(int partition) {
        String leader = leader(partition);
        return running()
                .filter(node -> node.partition() == partition && !node.name().equals(leader))
                .findFirst()
                .orElseThrow()
                .name();
    }

    public NodeStatus status(String node) {
        return running()
                .filter(status -> status.name().equals(node))
                .findFirst()
                .orElseThrow();
    }

    public void awaitReady() {
        Clusters.eventually(() -> running().allMatch(NodeStatus::ready));
    }

    /** Among those that run. */
    public void awaitAgreement() {
        Clusters.eventually(() -> new ClusterStatus(ClusterStatus.fetchWithDigests(config).nodes().stream()
                        .filter(node -> servers.containsKey(node.name()))
                        .toList())
                .replicasAgree());
    }

    @Override
    public void close() {
        stop(servers.keySet().toArray(String[]::new));
    }

    private Stream<NodeStatus> running() {
        return StatusProbe.ask(config, false).stream().filter(node -> servers.containsKey(node.name()));
    }
}
