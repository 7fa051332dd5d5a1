package dev.rookery.internal.client.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ClientRuntimeTest {
    @Test
    void aConstructorThatThrowsLeavesNoThread() throws InterruptedException {
        ClusterConfig config = ClusterConfig.builder()
                .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)))
                .build();
        Duration overflowing = Duration.ofSeconds(Long.MAX_VALUE);
        // The loop's thread inherits the group, which tells it from the clients of other tests.
        ThreadGroup group = new ThreadGroup("client");
        FutureTask<ClientRuntime> construction = new FutureTask<>(
                () -> new ClientRuntime(config, PartitioningOracle.byHash(), overflowing, 1, false, false));
        new Thread(group, construction).start();

        assertThatThrownBy(construction::get).hasCauseInstanceOf(ArithmeticException.class);

        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("rookery-client") && group.equals(thread.getThreadGroup())) {
                thread.join(Duration.ofMinutes(1).toMillis());
                assertThat(thread.isAlive()).isFalse();
            }
        }
    }
}
