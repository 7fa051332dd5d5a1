package dev.rookery.benchmarks.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterStatus;
import dev.rookery.NodeStatus;
import dev.rookery.Rates;
import dev.rookery.internal.admin.ProbedStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerClusterTest {
    @Test
    void replicasAgreeWhenEachPartitionHasOnePositionAndOneDigest() {
        assertThat(agree(node(0, 0, 7, "a"), node(0, 1, 7, "a"), node(1, 0, 7, "b")))
                .isTrue();
    }

    @Test
    void aReplicaThatLagsOrHasNoDigestIsWaitedFor() {
        assertThat(agree(node(0, 0, 7, "a"), node(0, 1, 6, "b"))).isFalse();
        assertThat(agree(node(0, 0, 7, "a"), node(0, 1, 7, null))).isFalse();
    }

    @Test
    void differentDigestsAtOnePositionFailAtOnce() {
        assertThatThrownBy(() -> agree(node(0, 0, 7, "a"), node(0, 1, 6, "c"), node(0, 2, 7, "b")))
                .hasMessage("p0r0 and p0r2 have different digests at position 7.");
    }

    private static boolean agree(NodeStatus... nodes) {
        return ServerCluster.agree(new ClusterStatus(List.of(nodes)));
    }

    private static NodeStatus node(int partition, int replica, long position, String digest) {
        return new ProbedStatus(
                "p" + partition + "r" + replica,
                partition,
                true,
                false,
                true,
                position,
                digest,
                null,
                0,
                0,
                new Rates(0, 0, 0),
                List.of(0),
                null,
                null,
                false,
                false,
                0);
    }
}
