package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.internal.netty.Loopback;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;

/** What tests on real clusters share. */
public final class Clusters {
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final Set<Integer> PORTS_GIVEN = ConcurrentHashMap.newKeySet();

    private Clusters() {}

    /** On ports that no other test has had, since tests can run side by side and a node that is down binds none. */
    public static List<Node> nodes(int partitions, int replicas) {
        return nodes(0, partitions, replicas);
    }

    /** For the partitions from one up to but without another. */
    public static List<Node> nodes(int from, int to, int replicas) {
        List<Node> nodes = Loopback.nodes(from, to, replicas);
        return nodes.stream().allMatch(node -> PORTS_GIVEN.add(node.port()) && PORTS_GIVEN.add(node.enginePort()))
                ? nodes
                : nodes(from, to, replicas);
    }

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
