package dev.rookery.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Client;
import dev.rookery.LocalCluster;
import dev.rookery.PartitioningOracle;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RingTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    @Test
    void aRingOverThreePartitionsSurvivesAFailedCommandAndARestart() {
        List<Integer> numbers = List.of(5, 1, 9, 3, 7, 2, 8);
        assertThat(numbers.stream().map(number -> PartitioningOracle.byHash().slot(Ring.key(number)) % 3))
                .contains(0, 1, 2);

        try (LocalCluster cluster = LocalCluster.of(Ring::new)
                        .partitions(3)
                        .configure(settings -> settings.workers(2))
                        .start();
                Client client = cluster.clientBuilder().timeout(TIMEOUT).connect()) {
            client.call(new Ring.Add(numbers));
            assertThatThrownBy(() -> client.call(new Ring.Add(List.of(4, 6, 9))))
                    .hasMessageContaining("9 is there already");
            cluster.restart(cluster.leader(0).equals("p0r0") ? "p0r1" : "p0r0");
            assertThat(client.call(new Ring.Remove(3))).isTrue();
            assertThat(client.call(new Ring.Remove(4))).isFalse();
            client.call(new Ring.Add(List.of(6)));

            assertThat(client.call(new Ring.Walk())).containsExactly(1, 2, 5, 6, 7, 8, 9);
            await().atMost(TIMEOUT).until(() -> cluster.status().replicasAgree());
        }
    }
}
