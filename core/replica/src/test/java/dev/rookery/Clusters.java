package dev.rookery;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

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

    public static void eventually(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(condition);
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
