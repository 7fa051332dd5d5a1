package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.Clusters;
import dev.rookery.Journals;
import dev.rookery.Journals.Append;
import dev.rookery.Journals.Measure;
import dev.rookery.NodeStatus;
import dev.rookery.Ordering;
import dev.rookery.ProxiedCluster;
import dev.rookery.internal.testsupport.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rounds cost nothing where no command needs them. */
class RoundsTest {
    @Test
    void partitionsThatAreNotInvolvedHearNothingAndIdleLogsDoNotGrow() {
        try (ProxiedCluster cluster = start(3, Ordering.rounds(Duration.ofMillis(5), 2));
                Client client = cluster.directClient().connect()) {
            // At the first start, the partitions tell each other their identities.
            List<TcpProxy> third = Stream.of(
                            cluster.between(0, 2), cluster.between(1, 2), cluster.between(2, 0), cluster.between(2, 1))
                    .flatMap(List::stream)
                    .toList();
            long thirdBytes = TcpProxy.bytes(third);
            long involvedBytes = TcpProxy.bytes(cluster.between(0, 1));
            long thirdPosition = cluster.nodes().subList(6, 9).stream()
                    .mapToLong(NodeStatus::position)
                    .max()
                    .orElseThrow();
            for (int size = 1; size <= 10; size++) {
                assertThat(client.call(new Append(List.of("0a", "1a"), 0))).isEqualTo(size);
            }
            client.call(Append.to("1a", 0));
            client.call(new Measure("*everywhere", "0a"));

            assertThat(TcpProxy.bytes(cluster.between(0, 1))).isGreaterThan(involvedBytes);
            assertThat(TcpProxy.bytes(third)).isEqualTo(thirdBytes);
            // The probes span a hundred rounds, and each replica's loop runs its due timers between its answers.
            List<Long> positions = Clusters.awaitStandstill(26, cluster::positions);
            assertThat(positions.subList(6, 9)).as("the third partition's log").containsOnly(thirdPosition);

            assertThat(client.call(new Append(List.of("0a", "2a"), 0)))
                    .as("a partition whose rounds have stood still catches up")
                    .isEqualTo(12);
            cluster.awaitAgreement();
        }
    }

    @Test
    void aLocalCommandDoesNotWaitForTheRoundOfASharedOne() {
        try (ProxiedCluster cluster = start(2, Ordering.rounds(Duration.ofSeconds(1), 1000));
                Client client = cluster.directClient().connect()) {
            long bytesAtStart = TcpProxy.bytes(cluster.between(1, 0));
            CompletableFuture<Integer> shared = client.submit(new Append(List.of("0a", "1a"), 0));
            eventually(() -> TcpProxy.bytes(cluster.between(1, 0)) > bytesAtStart);

            for (int size = 1; size <= 20; size++) {
                assertThat(client.call(Append.to("0a", 1))).isEqualTo(size);
                assertThat(client.call(Append.to("1a", 1))).isEqualTo(size);
            }

            assertThat(shared).isNotDone();
        }
    }

    private static ProxiedCluster start(int partitions, Ordering ordering) {
        // Neither a change of leader nor a session's renewal adds to the logs.
        return ProxiedCluster.start(
                partitions,
                node -> new Journals(),
                settings -> settings.ordering(ordering)
                        .leaderTimeout(Duration.ofSeconds(30))
                        .sessionLifetime(Duration.ofDays(1)));
    }
}
