package dev.rookery.volery;

import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;

class FullTreeTest {
    @Test
    void aFullStoreRefusesNewNodesWhileSessionsBeginAndEndAndNodesAreDeleted() throws Exception {
        try (VoleryCluster volery = new VoleryCluster(1, 1, settings -> settings.storeLimitBytes(50_000))) {
            Gateway gateway = volery.gateway();
            ZooKeeper first = volery.client(gateway);
            first.create("/ephemeral", null, OPEN_ACL_UNSAFE, EPHEMERAL);
            first.create("/large", new byte[100_000], OPEN_ACL_UNSAFE, PERSISTENT);
            awaitFull(volery, true);

            ZooKeeper second = volery.client(gateway);
            assertThatThrownBy(() -> second.create("/more", null, OPEN_ACL_UNSAFE, PERSISTENT))
                    .isInstanceOf(KeeperException.QuotaExceededException.class);
            first.close();
            assertThat(second.getChildren("/", true)).contains("large").doesNotContain("ephemeral", "more");

            second.delete("/large", -1);
            awaitFull(volery, false);
            assertThat(second.create("/more", null, OPEN_ACL_UNSAFE, PERSISTENT))
                    .isEqualTo("/more");
        }
    }

    private static void awaitFull(VoleryCluster volery, boolean full) {
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            String problem = volery.cluster.status().nodes().get(0).problem();
            return String.valueOf(problem).contains("refuses") == full;
        });
    }
}
