package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.internal.admin.StatusProbe;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;

/** What tests on real clusters share. */
public final class Clusters {
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    private Clusters() {}

    /** Quick to notice a dead leader. */
    public static LocalCluster.Builder of(Supplier<? extends StateMachine> service) {
        return LocalCluster.of(service)
                .configure(settings ->
                        settings.leaderTimeout(Duration.ofMillis(500)).workers(2));
    }

    public static Client patientClient(LocalCluster cluster) {
        return cluster.clientBuilder().timeout(PATIENCE).connect();
    }

    public static ConditionFactory patiently() {
        return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    public static void eventually(Callable<Boolean> condition) {
        patiently().until(condition);
    }

    /**
     * Waits until that many probes in a row, at least 20 ms apart, have the same result, and returns the result. Each probe
     * must wait for an answer from the system under test, so that a slow machine makes the wait longer and not weaker.
     */
    public static <T> T awaitStandstill(int probes, Callable<T> probe) {
        AtomicReference<T> latest = new AtomicReference<>();
        AtomicInteger streak = new AtomicInteger();
        return patiently().until(probe, result -> {
            if (!result.equals(latest.getAndSet(result))) {
                streak.set(0);
            }
            return streak.incrementAndGet() >= probes;
        });
    }

    /** Each node's position in its log, from a probe that all nodes have answered. */
    public static List<Long> positions(ClusterConfig config) {
        return patiently()
                .until(
                        () -> StatusProbe.ask(config, false),
                        nodes -> nodes.stream().allMatch(NodeStatus::up))
                .stream()
                .map(NodeStatus::position)
                .toList();
    }

    /** Waits for a call that must fail, and returns why it did. */
    public static Throwable failureOf(CompletableFuture<?> call) {
        return assertThat(call)
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .actual()
                .getCause();
    }

    public static void awaitAgreement(LocalCluster cluster) {
        eventually(() -> cluster.status().replicasAgree());
    }

    public static List<String> followers(LocalCluster cluster, int partition) {
        String leader = cluster.leader(partition);
        return cluster.config().nodes(partition).stream()
                .map(Node::name)
                .filter(name -> !name.equals(leader))
                .toList();
    }
}
