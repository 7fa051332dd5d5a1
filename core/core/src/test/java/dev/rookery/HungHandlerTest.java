package dev.rookery;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.Counters.Add;
import dev.rookery.Counters.AddAtGate;
import dev.rookery.scheduling.SchedulerKind;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
class HungHandlerTest {
    @TempDir
    Path data;

    private final Map<String, Gate> gates = new ConcurrentHashMap<>();

    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void aLeaderWhoseHandlerHangsAloneGivesWayAndSaysWhy(String engine) {
        try (DurableCluster cluster = start(DurableCluster.settings(data, 1, 3).engine(engine));
                Client client = cluster.client().connect()) {
            String leader = cluster.leader(0);
            gates.get(leader).shut();
            assertThat(client.call(new AddAtGate("a"))).isEqualTo(1);
            assertThat(client.call(new Add("a", 1))).isEqualTo(2);
            assertThat(cluster.leader(0)).isNotEqualTo(leader);
            assertThat(cluster.status(leader).problem()).contains("AddAtGate");
            assertThat(cluster.server(leader).health()).isNotEqualTo(Health.READY);

            gates.get(leader).open();
            eventually(() -> cluster.status(leader).problem() == null);
            cluster.awaitAgreement();
        }
    }

    @Test
    void aCommandThatHangsEverywhereIsNamedAndABackupThatGivesUpBlocksNothing() {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        try (DurableCluster cluster = start(DurableCluster.settings(data, 1, 3).scheduler(SchedulerKind.LATE));
                Client client = cluster.client().connect()) {
            cluster.server("p0r0").publishMetrics(meters);
            gates.values().forEach(Gate::shut);
            CompletableFuture<Long> hung = client.submit(new AddAtGate("a"));
            for (Node node : cluster.config().nodes()) {
                eventually(() ->
                        String.valueOf(cluster.status(node.name()).problem()).contains("\"AddAtGate\" [writes a]"));
            }
            eventually(() -> meters.find("rookery.commands.stuck").tag("command", "AddAtGate").gauges().stream()
                    .anyMatch(gauge -> gauge.value() == 1));

            assertThatThrownBy(() ->
                            cluster.admin().withTimeout(Duration.ofSeconds(1)).backup(data.resolve("backup")))
                    .isInstanceOf(IllegalStateException.class);
            try (Client other = cluster.client().connect()) {
                assertThat(other.call(new Add("b", 1))).isEqualTo(1);
            }
            gates.values().forEach(Gate::open);
            assertThat(hung).succeedsWithin(PATIENCE).isEqualTo(1L);
        }
    }

    @Test
    void aServerStopsThoughAHandlerIgnoresInterrupts() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        try (DurableCluster cluster = DurableCluster.start(
                        data,
                        1,
                        1,
                        node -> new Counters(() -> {
                            entered.complete(null);
                            released.join();
                        }));
                Client client = cluster.client().connect()) {
            CompletableFuture<Long> hung = client.submit(new AddAtGate("a"));
            assertThat(entered).succeedsWithin(PATIENCE);
            assertThat(CompletableFuture.runAsync(() -> cluster.stopCleanly("p0r0")))
                    .succeedsWithin(PATIENCE);
            released.complete(null);
            cluster.start("p0r0");
            assertThat(hung).succeedsWithin(PATIENCE).isEqualTo(1L);
        } finally {
            released.complete(null);
        }
    }

    /** The default scheduler runs commands that have been cheap on that thread. */
    @Test
    void aLeaderWhoseProtocolThreadHangsGivesWayAndStillAnswersForItsStatus() {
        Gate gate = new Gate().shut();
        AtomicReference<String> victim = new AtomicReference<>();
        Function<String, StateMachine> services = node -> new Counters(() -> {
            if (node.equals(victim.get()) && !Thread.currentThread().getName().contains("worker")) {
                gate.run();
            }
        });
        try (DurableCluster cluster = DurableCluster.start(data, 1, 3, services);
                Client client = cluster.client().connect()) {
            String leader = cluster.leader(0);
            victim.set(leader);
            eventually(() -> {
                Stream.generate(() -> client.submit(new AddAtGate("a")))
                        .limit(200)
                        .toList()
                        .forEach(CompletableFuture::join);
                return gate.arrivals() > 0;
            });
            eventually(() -> String.valueOf(cluster.status(leader).problem()).contains("AddAtGate"));
            assertThat(cluster.status(leader).ready()).isFalse();
            assertThat(cluster.leader(0)).isNotEqualTo(leader);
            gate.open();
            cluster.awaitAgreement();
        }
    }

    private DurableCluster start(ClusterConfig.Builder settings) {
        return new DurableCluster(
                        settings.build(), node -> new Counters(gates.computeIfAbsent(node, unused -> new Gate())))
                .startAll();
    }
}
