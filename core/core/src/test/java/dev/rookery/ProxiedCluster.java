package dev.rookery;

import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.testsupport.TcpProxy;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Real groups of three, with a {@link TcpProxy} on each way between clients, partitions and engines. It works by giving
 * each party its own list of addresses.
 */
public final class ProxiedCluster implements AutoCloseable {
    private static final int REPLICAS = 3;
    private static final int CLIENTS = -1;
    private static final int REFILLS = -2;
    private static final int SNAPSHOT_VERSION = 2;

    /** From a partition to itself, it leads to the engine's port. */
    private record Route(int from, int partition, int replica) {}

    /** No service has it, but it is logged before it is refused. */
    private record Ballast(String text) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.reads("ballast");
        }
    }

    private final Function<String, StateMachine> services;
    private final Map<Route, TcpProxy> proxies = new HashMap<>();
    private final Map<String, Server> servers = new ConcurrentHashMap<>();
    private final Set<Integer> ballasted = new HashSet<>();
    private final ClusterConfig direct;

    private ProxiedCluster(int partitions, ClusterConfig.Builder settings, Function<String, StateMachine> services) {
        this.services = services;
        // The proxies bind first, so that none takes a port that is meant for a node.
        for (int from = REFILLS; from < partitions; from++) {
            for (int node = 0; node < partitions * REPLICAS; node++) {
                proxies.put(new Route(from, node / REPLICAS, node % REPLICAS), new TcpProxy());
            }
        }
        direct = settings.nodes(LoopbackNodes.nodes(partitions, REPLICAS)).build();
        proxies.forEach((route, proxy) -> {
            Node node = direct.nodes(route.partition()).get(route.replica());
            proxy.forwardTo(route.from() == route.partition() ? node.enginePort() : node.port());
        });
    }

    public static ProxiedCluster start(int partitions, Function<String, StateMachine> serviceOfNode) {
        return start(partitions, serviceOfNode, settings -> {});
    }

    public static ProxiedCluster start(
            int partitions, Function<String, StateMachine> serviceOfNode, Consumer<ClusterConfig.Builder> change) {
        ClusterConfig.Builder settings = ClusterConfig.builder()
                .name("proxied-" + UUID.randomUUID())
                .engine("bft-smart")
                .leaderTimeout(Duration.ofMillis(500))
                .workers(2);
        change.accept(settings);
        ProxiedCluster cluster = new ProxiedCluster(partitions, settings, serviceOfNode);
        try {
            cluster.direct.nodes().forEach(cluster::launch);
            cluster.awaitReady();
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** A patient client that goes through the proxies. */
    public Client.Builder client() {
        return clientOf(seenFrom(CLIENTS, CLIENTS));
    }

    /** A patient client that no proxy can disturb. */
    public Client.Builder directClient() {
        return clientOf(direct);
    }

    public List<TcpProxy> fromClients(int partition) {
        return between(CLIENTS, partition);
    }

    /** What carries one partition's messages to another, and their acknowledgements back. */
    public List<TcpProxy> between(int from, int to) {
        return IntStream.range(0, REPLICAS)
                .mapToObj(replica -> proxies.get(new Route(from, to, replica)))
                .toList();
    }

    /** What carries a partition's consensus. */
    public List<TcpProxy> within(int partition) {
        return between(partition, partition);
    }

    public void heal() {
        proxies.values().forEach(TcpProxy::heal);
    }

    public Server server(String node) {
        return servers.get(node);
    }

    public List<NodeStatus> nodes() {
        return StatusProbe.ask(direct, false);
    }

    public List<Long> positions() {
        return Clusters.positions(direct);
    }

    public String leader(int partition) {
        return Clusters.patiently()
                .until(
                        () -> nodes().stream()
                                .filter(node -> node.partition() == partition && node.leader())
                                .toList(),
                        leaders -> leaders.size() == 1)
                .get(0)
                .name();
    }

    public void crash(String node) {
        Server server = servers.remove(node);
        if (server != null) {
            server.close();
        }
    }

    /** Starts a node afresh, and waits until its peers have refilled it. */
    public void restart(String node) {
        crash(node);
        int partition = direct.node(node).partition();
        long position = nodes().stream()
                .filter(it -> it.partition() == partition)
                .mapToLong(NodeStatus::position)
                .max()
                .orElseThrow();
        launch(direct.node(node));
        eventually(() -> nodes().stream().anyMatch(it -> it.name().equals(node) && it.position() >= position));
        awaitReady();
    }

    /** As {@link #restart}, but from a snapshot. A log that is short enough to be kept whole would be replayed instead. */
    public void restore(String node) {
        int partition = direct.node(node).partition();
        if (ballasted.add(partition)) {
            try (Client client = directClient().oracle(key -> partition).connect()) {
                for (int i = 0; i < 3; i++) {
                    assertThat(failureOf(client.submit(new Ballast("x".repeat(800_000)))))
                            .hasMessageContaining("no command");
                }
            }
        }
        AtomicBoolean sentSnapshot = new AtomicBoolean();
        // Digests take the same route, so a count of bytes would not show a snapshot.
        between(REFILLS, partition)
                .forEach(proxy -> proxy.watchReplies((chunk, length) -> {
                    if (startsASnapshot(chunk, length)) {
                        sentSnapshot.set(true);
                    }
                }));
        // The engine shortens its log in its own time.
        eventually(() -> {
            restart(node);
            return sentSnapshot.get();
        });
    }

    /** Afterwards, all that the partition knows has been through a snapshot, also at its leader. */
    public void restoreEachReplica(int partition) {
        direct.nodes(partition).forEach(node -> restore(node.name()));
    }

    public void awaitAgreement() {
        eventually(() -> ClusterStatus.fetchWithDigests(direct).replicasAgree());
    }

    @Override
    public void close() {
        servers.values().forEach(Server::close);
        proxies.values().forEach(TcpProxy::close);
    }

    /** Looks for a chunk's tag, block 0, a record's length, the header's tag and its version. */
    private static boolean startsASnapshot(byte[] read, int length) {
        for (int i = 0; i + 4 < length; i++) {
            if (read[i] == 36 && read[i + 1] == 0 && read[i + 3] == 1 && read[i + 4] == SNAPSHOT_VERSION) {
                return true;
            }
        }
        return false;
    }

    private void awaitReady() {
        eventually(() -> nodes().stream().allMatch(node -> node.ready() || !servers.containsKey(node.name())));
    }

    private void launch(Node node) {
        servers.put(
                node.name(),
                Server.start(seenFrom(node.partition(), node.replica()), node.name(), services.apply(node.name())));
    }

    private Client.Builder clientOf(ClusterConfig config) {
        return Client.builder(config).oracle(services.apply("client").oracle()).timeout(Clusters.PATIENCE);
    }

    private ClusterConfig seenFrom(int partition, int replica) {
        return direct.toBuilder()
                .nodes(direct.nodes().stream()
                        .map(node -> node.partition() == partition && node.replica() == replica
                                ? node
                                : behindProxy(partition, node))
                        .toList())
                .build();
    }

    private Node behindProxy(int from, Node node) {

        return from == node.partition()
                ? new Node(node.partition(), node.replica(), node.host(), port(REFILLS, node), port(from, node))
                : new Node(node.partition(), node.replica(), node.host(), port(from, node), node.enginePort());
    }

    private int port(int from, Node node) {
        return proxies.get(new Route(from, node.partition(), node.replica())).port();
    }
}
