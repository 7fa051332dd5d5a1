package dev.rookery.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BindPolicyTest {
    @ParameterizedTest
    @CsvSource({"127.0.1.1, 192.0.2.2, true", "127.0.1.1, localhost, false", "192.0.2.1, 192.0.2.2, false"})
    void aNodeOnLoopbackIsOutOfReachOfOtherHosts(String own, String other, boolean outOfReach) {
        Node self = new Node(0, 0, own, 1, 2);
        ClusterConfig config = ClusterConfig.builder()
                .name("shop")
                .nodes(List.of(self, new Node(0, 1, other, 3, 4)))
                .build();

        assertThat(BindPolicy.isOutOfReach(config, self)).isEqualTo(outOfReach);
    }
}
