package dev.rookery.internal.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.DurableCluster;
import dev.rookery.NodeStatus;
import dev.rookery.internal.release.Ledger.Deposit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CleanStopTest {
    private final Map<String, Integer> fees = new ConcurrentHashMap<>();

    /** Each standby has a build of its own, so that neither gets a majority. */
    @Test
    void aLeaderHandsOverToItsOwnBuildAndTheLastOfThatBuildToAStandby(@TempDir Path data) {
        // The timeout also bounds each step of draining, which a busy machine must not cut short.
        ClusterConfig config = DurableCluster.settings(data, 1, 3)
                .leaderTimeout(Duration.ofSeconds(4))
                .build();
        try (DurableCluster cluster =
                        new DurableCluster(config, node -> new Ledger(fees.getOrDefault(node, 0))).startAll();
                Client client = cluster.client().connect()) {
            assertThat(client.call(new Deposit("a", 10))).isEqualTo(10);
            String standby = cluster.follower(0);
            restart(cluster, standby, 1);

            String first = cluster.leader(0);
            cluster.server(first).drain();
            String last = cluster.leader(0);
            assertThat(last).isNotIn(first, standby);
            restart(cluster, first, 2);
            assertThat(client.call(new Deposit("a", 10))).isEqualTo(20);
            ClusterStatus status = ClusterStatus.fetch(config);
            assertThat(status.canServe()).isTrue();
            assertThat(status.nodes())
                    .filteredOn(NodeStatus::standby)
                    .extracting(NodeStatus::name)
                    .containsExactlyInAnyOrder(first, standby);

            cluster.server(last).drain();
            assertThat(cluster.status(last).leader()).isFalse();
            cluster.stopCleanly(last);

            assertThat(client.call(new Deposit("a", 10))).isEqualTo(30 - fees.get(cluster.leader(0)));
        }
    }

    private void restart(DurableCluster cluster, String node, int fee) {
        cluster.stopCleanly(node);
        fees.put(node, fee);
        cluster.start(node);
        cluster.awaitReady();
    }
}
