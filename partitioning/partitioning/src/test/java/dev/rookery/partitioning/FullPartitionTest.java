package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Blobs;
import dev.rookery.Client;
import dev.rookery.Clusters;
import dev.rookery.Command;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.PartitioningOracle;
import dev.rookery.StoreFullException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FullPartitionTest {
    @ParameterizedTest
    @EnumSource(Execution.class)
    void dataMayLeaveAFullPartitionButNotEnterIt(Execution execution) {
        try (LocalCluster cluster = Clusters.of(Blobs::new)
                        .partitions(2)
                        .replicas(1)
                        .configure(settings ->
                                settings.engine("raft").execution(execution).storeLimitBytes(10_000))
                        .start();
                Client client = Clusters.patientClient(cluster)) {
            String roomy = keyOn(0, "a");
            String full = keyOn(1, "b");
            String ballast = keyOn(1, "ballast");
            client.call(new Blobs.Put(roomy, 100));
            client.call(new Blobs.Put(full, 50));
            client.call(new Blobs.Put(ballast, 20_000));
            Clusters.eventually(() -> cluster.status().nodes().stream()
                    .anyMatch(node -> String.valueOf(node.problem()).contains("refuses")));

            for (Command<?> growing :
                    List.<Command<?>>of(new Blobs.Move(roomy, full), new Blobs.PutEach(List.of(roomy, full), 70))) {
                assertThatThrownBy(() -> client.call(growing))
                        .isInstanceOf(StoreFullException.class)
                        .hasMessageContaining("partition 1 is full");
            }
            assertThat(client.call(new Blobs.Size(roomy))).isEqualTo(100);
            assertThat(client.call(new Blobs.Size(full))).isEqualTo(50);

            String longer = keyOn(0, "a key that takes more room");
            client.call(new Blobs.Move(full, longer));
            assertThat(client.call(new Blobs.Size(longer))).isEqualTo(50);
            assertThat(client.call(new Blobs.Size(full))).isEqualTo(-1);
        }
    }

    private static String keyOn(int partition, String prefix) {
        return IntStream.range(0, 100)
                .mapToObj(number -> prefix + number)
                .filter(key -> PartitioningOracle.byHash().slot(key) % 2 == partition)
                .findFirst()
                .orElseThrow();
    }
}
