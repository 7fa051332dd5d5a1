package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FullHeapTest {
    @Test
    void aReplicaWithASmallHeapRefusesAFastWriterRestartsAndMakesRoom(@TempDir Path directory) throws Exception {
        ChildMain.assertSucceeds(
                FullHeapTest.class,
                List.of("-Xmx96m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1"),
                directory,
                directory.resolve("data").toString());
    }

    /** Runs in the process with the small heap. */
    public static void main(String[] arguments) {
        try (LocalCluster cluster = Clusters.of(Blobs::new)
                        .replicas(1)
                        .configure(settings -> settings.dataDirectory(Path.of(arguments[0])))
                        .start();
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Blobs.Put("first", 50_000));
            // The client's open calls alone would fill the heap several times.
            assertThatThrownBy(() ->
                            client.load(IntStream.range(0, 4_000).mapToObj(i -> new Blobs.Put("k" + i, 50_000))))
                    .isInstanceOf(LoadFailedException.class)
                    .hasCauseInstanceOf(StoreFullException.class);

            Admin.of(cluster.config()).snapshot();
            cluster.restart("p0r0");
            assertThatThrownBy(() -> client.call(new Blobs.Put("last", 1))).isInstanceOf(StoreFullException.class);
            assertThat(client.call(new Blobs.Size("first"))).isEqualTo(50_000);

            client.load(client.call(new ListKeys("", 2_000)).stream().map(key -> new Blobs.Put(key, -1)));
            Clusters.eventually(() ->
                    !String.valueOf(cluster.status().nodes().get(0).problem()).contains("refuses"));
            client.call(new Blobs.Put("last", 1));
        }
    }
}
