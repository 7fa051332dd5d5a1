package dev.rookery.benchmarks.cluster;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.apps.App;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * The key-value store or another app, with a server process for each replica. The processes end with their
 * {@link ChildProcessGroup}.
 */
public final class ServerCluster {
    /** What a suite calls a cluster on BFT-SMaRt in its results. */
    public static final String SUBJECT = "rookery-bft-smart";

    private static final int REPLICAS = 3;
    private static final long POLL_MILLIS = 100;

    /** Something to wait for. */
    @FunctionalInterface
    public interface Condition {
        boolean holds() throws InterruptedException;
    }

    private final ChildProcessGroup children;
    private final Path file;
    private final ClusterConfig config;
    private final List<String> jvmOptions;
    private final Map<String, ChildJvm> servers = new TreeMap<>();

    private ServerCluster(ChildProcessGroup children, Path file, List<String> jvmOptions) {
        this.children = children;
        this.file = file;
        this.config = ClusterConfig.load(file);
        this.jvmOptions = jvmOptions;
    }

    /**
     * Starts three nodes on BFT-SMaRt for each partition, and waits until all are ready.
     *
     * @param settings lines for {@code cluster.yaml}; what they leave out has its default
     */
    public static ServerCluster start(
            ChildProcessGroup children, int partitions, List<String> settings, List<String> jvmOptions)
            throws IOException, InterruptedException {
        return start(children, App.KV, "bft-smart", LoopbackNodes.nodes(partitions, REPLICAS), settings, jvmOptions);
    }

    /** The same with one partition on that engine, and every default. */
    public static ServerCluster start(ChildProcessGroup children, String engine)
            throws IOException, InterruptedException {
        return start(children, App.KV, engine, LoopbackNodes.nodes(1, REPLICAS), List.of(), List.of());
    }

    /** The same with one partition on {@code raft}, which keeps its data in the process group's directory. */
    public static ServerCluster startOnDisk(
            ChildProcessGroup children, int replicas, List<String> settings, List<String> jvmOptions)
            throws IOException, InterruptedException {
        return startOnDisk(children, App.KV, replicas, settings, jvmOptions);
    }

    /** The same with another app. */
    public static ServerCluster startOnDisk(
            ChildProcessGroup children, App app, int replicas, List<String> settings, List<String> jvmOptions)
            throws IOException, InterruptedException {
        return start(children, app, "raft", LoopbackNodes.nodes(1, replicas), settings, jvmOptions);
    }

    private static ServerCluster start(
            ChildProcessGroup children,
            App app,
            String engine,
            List<Node> nodes,
            List<String> settings,
            List<String> jvmOptions)
            throws IOException, InterruptedException {
        List<String> lines = new ArrayList<>(
                List.of("version: 1", "name: bench-" + UUID.randomUUID(), "app: " + app.id(), "engine: " + engine));
        lines.addAll(settings);
        lines.add("nodes:");
        for (Node node : nodes) {
            lines.add("  " + node.name() + ": {host: \"" + node.host() + "\", port: " + node.port() + ", engine-port: "
                    + node.enginePort() + "}");
        }
        ServerCluster cluster = new ServerCluster(
                children, Files.write(children.directory().resolve("cluster.yaml"), lines), jvmOptions);
        for (Node node : cluster.config.nodes()) {
            cluster.launch(node.name());
        }
        cluster.awaitReady();
        return cluster;
    }

    public Path file() {
        return file;
    }

    public ClusterConfig config() {
        return config;
    }

    /** Waits until the partition has one leader, and returns its name. */
    public String leader(int partition) throws InterruptedException {
        Predicate<NodeStatus> leads = node -> node.partition() == partition && node.leader();
        List<NodeStatus> nodes = awaitStatus(
                "partition " + partition + " to have a leader",
                all -> all.stream().filter(leads).count() == 1);
        return nodes.stream().filter(leads).findFirst().orElseThrow().name();
    }

    /** Kills a partition's leader, and returns its name. */
    public String killLeader(int partition) throws InterruptedException {
        String leader = leader(partition);
        kill(leader);
        return leader;
    }

    /** As {@code kill -9} does. */
    public void kill(String node) {
        requireNonNull(servers.remove(node)).kill();
    }

    /** Starts a killed node, and waits until it has recovered its state from its peers. */
    public void restart(String node) throws IOException, InterruptedException {
        launch(node);
        awaitReady();
    }

    /** Runs a garbage collection in each server, one at a time, and returns the live heap by node. */
    public Map<String, Long> liveHeapBytes() throws InterruptedException {
        Map<String, Long> heaps = new TreeMap<>();
        for (Map.Entry<String, ChildJvm> server : servers.entrySet()) {
            heaps.put(server.getKey(), Long.parseLong(server.getValue().ask("heap")));
        }
        return heaps;
    }

    /** The total processor time of the running servers so far. */
    public Duration processorTime() {
        return servers.values().stream().map(ChildJvm::processorTime).reduce(Duration.ZERO, Duration::plus);
    }

    /**
     * Once the load has ended, waits until the replicas of each partition are at the same position, and compares their
     * digests.
     */
    public void requireEqualDigests() throws InterruptedException {
        await("the replicas to reach one position", () -> agree(ClusterStatus.fetchWithDigests(config)));
    }

    /** Differing digests at one position are final, so they fail at once. */
    public static boolean agree(ClusterStatus status) {
        for (NodeStatus one : status.nodes()) {
            for (NodeStatus other : status.nodes()) {
                boolean comparable = one.partition() == other.partition()
                        && one.position() == other.position()
                        && one.digest() != null
                        && other.digest() != null;
                if (comparable && !Objects.equals(one.digest(), other.digest())) {
                    throw new BenchmarkFailedException(one.name() + " and " + other.name()
                            + " have different digests at position " + one.position() + ".");
                }
            }
        }
        return status.replicasAgree();
    }

    /** Waits for a condition, and fails as soon as a server dies that was not killed. */
    public void await(String what, Condition condition) throws InterruptedException {
        long startNanos = System.nanoTime();
        while (true) {
            boolean holds = condition.holds();
            requireAlive();
            if (holds) {
                return;
            }
            if (System.nanoTime() - startNanos > ChildJvm.TIMEOUT.toNanos()) {
                throw new BenchmarkFailedException("Gave up waiting for " + what + ": "
                        + ClusterStatus.fetchWithDigests(config).nodes() + ".");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Fails the benchmark if a server has died that was not killed. */
    public void requireAlive() {
        servers.values().forEach(ChildJvm::requireAlive);
    }

    /** Starts a killed node, and does not wait for it. */
    public void launch(String node) throws IOException {
        List<String> arguments = List.of("server", "--config", file.toString(), "--node", node);
        servers.put(node, children.start(node, jvmOptions, ServerJvm.class, arguments));
    }

    public void awaitReady() throws InterruptedException {
        awaitStatus("every node to be ready", nodes -> nodes.stream().allMatch(NodeStatus::ready));
    }

    /** Asks for no digests, which would slow a cluster that is being measured. */
    private List<NodeStatus> awaitStatus(String what, Predicate<List<NodeStatus>> wanted) throws InterruptedException {
        List<NodeStatus> nodes = new ArrayList<>();
        await(what, () -> {
            nodes.clear();
            nodes.addAll(StatusProbe.ask(config, false));
            return wanted.test(nodes);
        });
        return nodes;
    }
}
