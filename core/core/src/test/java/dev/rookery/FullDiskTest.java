package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FullDiskTest {
    private static final long TIB = 1L << 40;

    @Test
    void aDiskThatCannotHoldTheLogUntilTheNextSnapshotIsFull(@TempDir Path directory) {
        assumeTrue(directory.toFile().getUsableSpace() < TIB);
        try (LocalCluster cluster = Clusters.of(Blobs::new)
                        .replicas(1)
                        .configure(settings -> settings.dataDirectory(directory).snapshotAfterBytes(TIB))
                        .start();
                Client client = Clusters.patientClient(cluster)) {
            Clusters.eventually(
                    () -> String.valueOf(cluster.status().nodes().get(0).problem())
                            .contains("grow the state. Its disk is full"));
            assertThatThrownBy(() -> client.call(new Blobs.Put("a", 1))).isInstanceOf(StoreFullException.class);

            Admin.of(cluster.config()).snapshot();
            cluster.restart("p0r0");
            assertThatThrownBy(() -> client.call(new Blobs.Put("a", 1))).isInstanceOf(StoreFullException.class);
            assertThat(client.call(new Blobs.Size("a"))).isEqualTo(-1);
        }
    }
}
