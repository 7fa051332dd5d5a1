package dev.rookery;

import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.testsupport.TcpProxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlowLinksTest {
    @Test
    void aFirstElectionHasAsMuchTimeAsAnyOther(@TempDir Path data) {
        try (TcpProxy toFirst = new TcpProxy();
                TcpProxy toSecond = new TcpProxy()) {
            ClusterConfig config = DurableCluster.settings(data, 1, 2)
                    .leaderTimeout(Duration.ofSeconds(2))
                    .build();
            try (Server first = start(config, 0, toSecond);
                    Server second = start(config, 1, toFirst)) {
                Clusters.eventually(
                        () -> StatusProbe.ask(config, false).stream().anyMatch(NodeStatus::leader));
            }
        }
    }

    /** A round trip to the other's engine takes a third of a second. */
    private static Server start(ClusterConfig config, int replica, TcpProxy proxy) {
        Node self = config.nodes().get(replica);
        Node other = config.nodes().get(1 - replica);
        proxy.delay(Duration.ofMillis(160));
        proxy.forwardTo(other.enginePort());
        Node distant = new Node(0, other.replica(), other.host(), other.port(), proxy.port());
        return Server.start(config.toBuilder().nodes(List.of(self, distant)).build(), self.name(), new Counters());
    }
}
