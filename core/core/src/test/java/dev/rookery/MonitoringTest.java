package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.scheduling.Footprint;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** A server's meters, health and draining. */
@Execution(CONCURRENT)
class MonitoringTest {
    record Add(String key, int amount) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    static final class Sum extends PRObject {
        int value;
    }

    static final class Sums extends StateMachine {
        Sums() {
            stores(Sum.class);
            on(Add.class, add -> write(Sum.class, add.key()).value += 100 / add.amount());
        }
    }

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final List<Server> servers = new ArrayList<>();
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @TempDir
    Path data;

    @AfterEach
    void stop() {
        servers.forEach(Server::close);
    }

    @Test
    void metersTellOfCommandsStagesConflictsHotKeysAndSnapshotsUntilTheServerStops() {
        ClusterConfig config = settings(1).snapshotAfterBytes(1 << 10).build();
        Server server = start(config, "p0r0");
        try (Client client = Client.connect(config)) {
            for (int i = 0; i < 50; i++) {
                client.call(new Add("hot\n", 1));
                client.call(new Add("cold" + i, 1));
            }
            assertThatThrownBy(() -> client.call(new Add("other", 0))).isInstanceOf(CommandFailedException.class);
        }

        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(registry.get("rookery.keys").gauge().value()).isEqualTo(51);
            assertThat(registry.get("rookery.snapshots").timer().count()).isPositive();
        });
        assertThat(registry.get("rookery.commands")
                        .tags("part", "only", "node", "p0r0")
                        .counter()
                        .count())
                .isEqualTo(101);
        assertThat(registry.get("rookery.commands.failed").counter().count()).isOne();
        assertThat(registry.get("rookery.commands.sampled")
                        .tag("conflict", "true")
                        .counter()
                        .count())
                .isEqualTo(49);
        assertThat(List.of("order", "queue", "execute", "settle"))
                .allSatisfy(stage -> assertThat(registry.get("rookery.stage")
                                .tag("stage", stage)
                                .timer()
                                .count())
                        .isGreaterThanOrEqualTo(101));
        assertThat(registry.get("rookery.hot.key").gauges()).singleElement().satisfies(hot -> {
            assertThat(hot.getId().getTag("key")).isEqualTo("hot\\u000a");
            assertThat(hot.value()).isBetween(0.4, 0.6);
        });
        assertThatThrownBy(() -> server.publishMetrics(registry)).isInstanceOf(IllegalStateException.class);
        server.close();
        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void aLeaderThatDrainsHandsOverWithNoElectionAndNoCallIsLost() {
        // It also bounds each step of draining, which a busy machine must not cut short.
        ClusterConfig config = settings(3).leaderTimeout(Duration.ofSeconds(10)).build();
        assertThat(start(config, "p0r0").health()).isEqualTo(Health.NOT_READY);
        start(config, "p0r1");
        start(config, "p0r2");
        await().atMost(PATIENCE).until(() -> servers.stream().allMatch(server -> server.health() == Health.READY));
        try (Client client = Client.connect(config)) {
            client.call(new Add("k", 100));
            List<NodeStatus> nodes = ClusterStatus.fetchWithDigests(config).nodes();
            Server leader = servers.get(nodes.indexOf(
                    nodes.stream().filter(NodeStatus::leader).findFirst().orElseThrow()));
            CompletableFuture<Void> drained = CompletableFuture.runAsync(leader::drain);
            int calls = 1;
            while (!drained.isDone()) {
                assertThat(client.call(new Add("k", 100))).isEqualTo(++calls);
            }
            drained.join();

            assertThat(leader.health()).isEqualTo(Health.NOT_READY);
            assertThat(ClusterStatus.fetchWithDigests(config).nodes().get(servers.indexOf(leader)))
                    .matches(node -> node.up() && !node.leader());
            leader.close();
            assertThat(leader.health()).isEqualTo(Health.DOWN);
            assertThat(client.call(new Add("k", 100))).isEqualTo(calls + 1);
        }
    }

    @Test
    void aLeaderHandsOverToAMemberThatItsSettingsLackAndDoesNotWaitForASilentOne() throws IOException {
        Duration timeout = Duration.ofSeconds(30);
        ClusterConfig all = settings(3).leaderTimeout(timeout).build();
        Server founder = start(all.toBuilder().nodes(all.nodes().subList(0, 1)).build(), "p0r0");
        await().atMost(PATIENCE).until(() -> founder.health() == Health.READY);
        for (Node node : all.nodes().subList(1, 3)) {
            start(all, node.name());
            Admin.of(all).add(node);
        }
        await().atMost(PATIENCE).until(() -> servers.stream().allMatch(server -> server.health() == Health.READY));
        servers.get(2).close();

        try (ServerSocket silent = new ServerSocket(all.node("p0r2").port(), 8, InetAddress.getLoopbackAddress())) {
            assertThat(CompletableFuture.runAsync(founder::drain)).succeedsWithin(timeout.dividedBy(2));
        }

        await().atMost(timeout.dividedBy(3))
                .until(() -> ClusterStatus.fetchWithDigests(all).nodes().get(1).leader());
    }

    private ClusterConfig.Builder settings(int replicas) {
        return ClusterConfig.builder().dataDirectory(data).nodes(LoopbackNodes.nodes(1, replicas));
    }

    private Server start(ClusterConfig config, String node) {
        Server server = Server.start(config, node, new Sums());
        servers.add(server);
        server.publishMetrics(registry);
        return server;
    }
}
