package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.DurableCluster;
import dev.rookery.NotRunException;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.Read;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A partition whose replicas all start with nothing, while another remembers it. */
class PartitionWithoutDataTest {
    private static final List<String> BOTH = List.of("0a", "1a");

    @TempDir
    Path data;

    @Test
    void itServesNothingAndAllWorksWhenItsDirectoryIsBack() throws IOException {
        try (DurableCluster cluster = start("raft");
                Client client = cluster.client().connect()) {
            client.call(new Raise(BOTH));
            cluster.stop("p1r0");
            Path away = Files.move(cluster.directory("p1r0"), data.resolve("away"));
            cluster.start("p1r0");
            assertServesNothing(cluster);

            cluster.stop("p1r0");
            cluster.wipe("p1r0");
            Files.move(away, cluster.directory("p1r0"));
            cluster.start("p1r0");
            assertThat(client.call(new Raise(BOTH))).containsExactly(1L, 1L);
        }
    }

    @Test
    void theOtherPartitionRemembersItThroughASnapshotAndARestart() throws IOException {
        try (DurableCluster cluster = start("raft")) {
            cluster.stopCleanly("p0r0", "p1r0");
            cluster.wipe("p1r0");
            cluster.start("p1r0");
            eventually(() -> String.valueOf(cluster.status("p1r0").problem()).contains("It waits for p"));
            assertThat(cluster.status("p1r0").ready()).isFalse();
            cluster.start("p0r0");
            assertServesNothing(cluster);
        }
    }

    @Test
    void oneThatKeptItsDataInMemoryServesNothingAfterARestart() {
        try (DurableCluster cluster = start("bft-smart")) {
            cluster.stop("p1r0");
            cluster.start("p1r0");
            assertServesNothing(cluster);
        }
    }

    private DurableCluster start(String engine) {
        return new DurableCluster(
                        DurableCluster.settings(data, 2, 1)
                                .engine(engine)
                                .leaderTimeout(Duration.ofMillis(500))
                                .build(),
                        node -> new Registers())
                .startAll();
    }

    private static void assertServesNothing(DurableCluster cluster) {
        eventually(() -> String.valueOf(cluster.status("p1r0").problem()).contains("started without its data"));
        assertThat(cluster.status("p1r0").ready()).isFalse();
        try (Client hasty = cluster.client().timeout(Duration.ofSeconds(1)).connect();
                Client patient = cluster.client().connect()) {
            assertThatThrownBy(() -> hasty.call(new Read(List.of("1a")))).isInstanceOf(NotRunException.class);
            assertThat(patient.call(new Raise(List.of("0other")))).containsExactly(0L);
        }
    }
}
