package dev.rookery;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Counters.Add;
import dev.rookery.Counters.AddAtGate;
import dev.rookery.Counters.Fetch;
import dev.rookery.Counters.Fill;
import dev.rookery.Counters.Get;
import dev.rookery.internal.testsupport.TcpProxy;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A command runs once, and its caller hears the truth, whatever becomes of replies, leaders and sessions. */
class FailoverTest {
    private static final Duration LONG_LIFETIME = Duration.ofMinutes(5);

    private final Gate gate = new Gate();
    private ProxiedCluster cluster;
    private Client client;
    private Client witness;

    private void start(Duration sessionLifetime, Function<String, StateMachine> services) {
        cluster = ProxiedCluster.start(1, services, settings -> settings.sessionLifetime(sessionLifetime));
        client = cluster.client().connect();
        witness = cluster.directClient().connect();
    }

    @AfterEach
    void stop() {
        client.close();
        witness.close();
        cluster.close();
    }

    @Test
    void aRetryAfterALeaderChangeGetsTheFirstResult() {
        start(LONG_LIFETIME, node -> new Counters(gate));
        CompletableFuture<Long> sum = incrementAndLoseTheReply();

        cluster.crash(cluster.leader(0));
        assertThat(witness.call(new Add("a", 10))).isEqualTo(11);
        cluster.heal();

        assertThat(sum).succeedsWithin(PATIENCE).isEqualTo(1L);
        assertThat(client.call(new Get("a"))).isEqualTo(11);
    }

    @Test
    void aRetryAfterEveryReplicaWasRestoredGetsTheFirstResult() {
        Set<String> ranSinceTheirStart = ConcurrentHashMap.newKeySet();
        start(LONG_LIFETIME, node -> {
            ranSinceTheirStart.remove(node);
            return new Counters(() -> {
                ranSinceTheirStart.add(node);
                gate.run();
            });
        });
        CompletableFuture<Long> sum = incrementAndLoseTheReply();

        cluster.restoreEachReplica(0);
        assertThat(witness.call(new Add("a", 10))).isEqualTo(11);
        cluster.heal();

        assertThat(sum).succeedsWithin(PATIENCE).isEqualTo(1L);
        assertThat(client.call(new Get("a"))).isEqualTo(11);
        cluster.awaitAgreement();
        assertThat(ranSinceTheirStart)
                .as("no replica ran the increment again, so the result came from a snapshot")
                .isEmpty();
    }

    @Test
    void aCallWhoseSessionExpiredMayHaveRunAndTheClientGoesOn() {
        start(Duration.ofSeconds(2), node -> new Counters(gate));
        CompletableFuture<Long> sum = incrementAndLoseTheReply();

        cluster.fromClients(0).forEach(TcpProxy::cut);
        MeterRegistry meters = new SimpleMeterRegistry();
        cluster.server(cluster.leader(0)).publishMetrics(meters);
        // Sessions age only while the log moves. The witness's session is the one that remains.
        eventually(() -> {
            witness.call(new Get("a"));
            return meters.get("rookery.sessions").gauge().value() == 1;
        });
        cluster.heal();

        assertThat(failureOf(sum)).isInstanceOf(OutcomeUnknownException.class).hasMessageContaining("expired");
        assertThat(client.call(new Add("a", 10))).isEqualTo(11);
    }

    @Test
    void aCallThatTimesOutSaysWhetherItWasSent() {
        gate.shut();
        start(LONG_LIFETIME, node -> new Counters(gate));
        try (Client hasty = cluster.client().timeout(Duration.ofMillis(300)).connect()) {
            cluster.fromClients(0).forEach(TcpProxy::cut);
            assertThatThrownBy(() -> hasty.call(new Add("a", 100)))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("Partition 0 did not answer");

            cluster.heal();
            eventually(() -> failureOf(hasty.submit(new AddAtGate("a"))) instanceof OutcomeUnknownException);
            eventually(() -> gate.arrivals() > 0);
            gate.open();
        }
        assertThat(client.call(new Get("a"))).isEqualTo(1);
    }

    @Test
    void aRestartedReplicaIsRefilledUnderLoadAndNoCallIsLostOrRepeated() {
        start(LONG_LIFETIME, node -> new Counters(gate));
        for (int i = 0; i < 40; i++) {
            client.call(new Fill("blob" + i, "", 100_000 + i));
        }
        Set<Long> sums = ConcurrentHashMap.newKeySet();
        BackgroundLoad load = new BackgroundLoad(4, thread -> () -> {
            client.call(new Fill("blob" + (10 + sums.size() % 30), "", sums.size() % 1000 + 100_000));
            sums.add(client.call(new Add("a", 1)));
        });
        try (load) {
            for (int replica = 0; replica < 3; replica++) {
                load.awaitSteps(50);
                cluster.restore("p0r" + replica);
            }
            load.awaitSteps(50);
        }

        assertThat(client.call(new Get("a"))).isEqualTo(load.steps()).isEqualTo(sums.size());
        assertThat(client.call(new Fetch("blob7"))).hasSize(100_007);
        cluster.awaitAgreement();
    }

    @Test
    void anErrorAtTheLeaderStopsItAndTheCallerGetsTheResultOfTheOthers() {
        Error accident = new OutOfMemoryError("on purpose");
        AtomicReference<String> victim = new AtomicReference<>();
        start(
                LONG_LIFETIME,
                node -> new Counters(() -> {
                    if (node.equals(victim.get())) {
                        throw accident;
                    }
                }));
        victim.set(cluster.leader(0));

        assertThat(client.call(new AddAtGate("a"))).isEqualTo(1);

        assertThat(failureOf(cluster.server(victim.get()).stopped()))
                .hasMessageContaining("AddAtGate")
                .hasRootCause(accident);
        assertThat(cluster.nodes())
                .filteredOn(node -> !node.up())
                .extracting(NodeStatus::name)
                .containsExactly(victim.get());
    }

    /** Returns an open call that has raised "a" to 1. No reply can leave before the replies are being lost. */
    private CompletableFuture<Long> incrementAndLoseTheReply() {
        gate.shut();
        CompletableFuture<Long> sum = client.submit(new AddAtGate("a"));
        eventually(() -> gate.arrivals() > 0);
        cluster.fromClients(0).forEach(TcpProxy::loseReplies);
        gate.open();
        assertThat(witness.call(new Get("a"))).isEqualTo(1);
        assertThat(sum).isNotDone();
        return sum;
    }
}
