package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.Frame;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
    @Test
    void aReplicaWithALongTimeoutBeatsAtItsCallersPace() {
        try (LocalCluster cluster = LocalCluster.of(Counters::new)
                .replicas(1)
                .configure(c -> c.leaderTimeout(Duration.ofMinutes(5)))
                .start()) {
            Node node = cluster.config().nodes().get(0);
            CompletableFuture<Frame> heard = new CompletableFuture<>();
            try (NettyLoop loop = new NettyLoop("test", true, null, heard::completeExceptionally)) {
                loop.execute(() -> loop.connect(node, heard::complete)
                        .send(new Frame.Hello(Frame.VERSION, cluster.config().name(), 1, node.name(), 50)));

                // At its own pace, the first would come after 75 seconds.
                assertThat(heard).succeedsWithin(Duration.ofSeconds(60)).isEqualTo(new Frame.Heartbeat());
            }
        }
    }
}
