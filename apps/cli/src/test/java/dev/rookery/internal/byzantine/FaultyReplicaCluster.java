package dev.rookery.internal.byzantine;

import static dev.rookery.internal.cli.CliCall.rookery;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.Server;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** A cluster of four replicas in each partition, whose first leaders are {@link FaultyReplica}s. They are honest until a test says otherwise. */
final class FaultyReplicaCluster implements AutoCloseable {
    final ClusterConfig config;
    final List<FaultyReplica> liars = new ArrayList<>();
    final Client client;

    private final Map<String, Server> honest = new HashMap<>();

    FaultyReplicaCluster(ClusterConfig settings, int partitions) throws IOException {
        config = settings.toBuilder().nodes(LoopbackNodes.nodes(partitions, 4)).build();
        for (Node node : config.nodes()) {
            if (node.replica() == 0) {
                liars.add(new FaultyReplica(config, node));
            } else {
                start(node.name());
            }
        }
        awaitAll(NodeStatus::ready);
        client = Client.builder(config)
                .oracle(new NoteService().oracle())
                .timeout(Duration.ofMinutes(1))
                .connect();
    }

    /** As {@code rookery init} writes them, with certificates for two partitions. */
    static ClusterConfig settingsIn(Path directory) {
        assertThat(rookery("init", directory, "--app", "kv", "--faults", "byzantine", "--partitions", 2)
                        .err())
                .contains("experimental");
        return ClusterConfig.load(directory.resolve("cluster.yaml"), Map.of()).toBuilder()
                .workers(2)
                .leaderTimeout(Duration.ofSeconds(1))
                .build();
    }

    /** The same bytes, with "fake" wherever they have "true". */
    static ByteSlice falsified(ByteSlice bytes) {
        return ByteSlice.of(
                new String(bytes.toArray(), ISO_8859_1).replace("true", "fake").getBytes(ISO_8859_1));
    }

    static void await(String what, BooleanSupplier condition) {
        Awaitility.await(what).atMost(Duration.ofMinutes(1)).pollInSameThread().until(condition::getAsBoolean);
    }

    void restart(String node) {
        honest.remove(node).close();
        start(node);
        await(node + " to rejoin", () -> status(node).ready());
    }

    NodeStatus status(String node) {
        return StatusProbe.ask(config, false).stream()
                .filter(status -> status.name().equals(node))
                .findFirst()
                .orElseThrow();
    }

    void awaitHonestLeader() {
        await(
                "an honest leader of partition 0",
                () -> StatusProbe.ask(config, false).stream()
                        .anyMatch(node -> node.partition() == 0 && node.leader() && honest.containsKey(node.name())));
    }

    void awaitAgreement() {
        await(
                "the honest replicas to agree",
                () -> new ClusterStatus(ClusterStatus.fetchWithDigests(config).nodes().stream()
                                .filter(node -> honest.containsKey(node.name()))
                                .toList())
                        .replicasAgree());
    }

    @Override
    public void close() {
        client.close();
        boolean allRun =
                honest.values().stream().noneMatch(server -> server.stopped().isDone());
        honest.values().forEach(Server::close);
        liars.forEach(FaultyReplica::close);
        assertThat(allRun).as("no honest replica has stopped").isTrue();
    }

    private void awaitAll(Predicate<NodeStatus> condition) {
        await(
                "the cluster to start",
                () -> StatusProbe.ask(config, false).stream().allMatch(condition));
    }

    private void start(String node) {
        honest.put(node, Server.start(config, node, new NoteService()));
    }
}
