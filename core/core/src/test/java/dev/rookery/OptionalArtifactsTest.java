package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.internal.consensus.EngineProvider;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What works, and what the error says, when an optional artifact is not on the class path. */
class OptionalArtifactsTest {
    private static final String ENGINE_SERVICE = "META-INF/services/" + EngineProvider.class.getName();

    /** The certificates do not exist, so an error about the artifact must come before anything is read or opened. */
    private static final ClusterConfig BYZANTINE = ClusterConfig.builder()
            .faults(Faults.BYZANTINE)
            .tls(Path.of("absent"))
            .nodes(IntStream.range(0, 4)
                    .mapToObj(i -> new Node(0, i, "127.0.0.1", 1 + i, 11 + i))
                    .toList())
            .build();

    /** Runs in a class loader that has no engine. */
    public static final class Application {
        private Application() {}

        public static long add(Path settings) {
            try (Client client = Client.builder(ClusterConfig.load(settings))
                    .timeout(Clusters.PATIENCE)
                    .connect()) {
                return client.call(new Counters.Add("a", 7));
            }
        }
    }

    @Test
    void aByzantineServerNamesTheMissingDependency() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Server.start(BYZANTINE, "p0r0", new Counters()))
                .withMessageContainingAll("faults: byzantine", "dev.rookery:rookery-byzantine");
    }

    @Test
    void aServerWithTheDiskStoreNamesTheMissingDependency() {
        ClusterConfig config = ClusterConfig.builder()
                .engine("bft-smart")
                .store(StoreKind.DISK)
                .nodes(BYZANTINE.nodes())
                .build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Server.start(config, "p0r0", new Counters()))
                .withMessageContainingAll("store: disk", "dev.rookery:rookery-rocksdb");
    }

    @Test
    void aByzantineClientNamesTheMissingDependency() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Client.connect(BYZANTINE))
                .withMessageContainingAll("faults: byzantine", "dev.rookery:rookery-byzantine");
    }

    @Test
    void aClientLoadsItsSettingsAndCallsWithNoEngineOnTheClassPath(@TempDir Path directory) throws Exception {
        try (LocalCluster cluster = Clusters.of(Counters::new).replicas(1).start();
                URLClassLoader loader = withoutEngines()) {
            Node node = cluster.config().node("p0r0");
            Path settings = Files.writeString(directory.resolve("cluster.yaml"), """
                    version: 1
                    name: %s
                    engine: bft-smart
                    nodes:
                      p0r0: {host: "%s", port: %d, engine-port: %d}
                    """.formatted(
                            cluster.config().name(), node.host(), node.port(), node.enginePort()));
            assertThat(loader.getResource(ENGINE_SERVICE)).isNull();
            assertThat(loader.getResource("bftsmart/tom/core/TOMLayer.class")).isNull();
            assertThat(loader.getResource("org/apache/ratis/server/RaftServer.class"))
                    .isNull();

            Object sum = loader.loadClass(Application.class.getName())
                    .getMethod("add", Path.class)
                    .invoke(null, settings);

            assertThat(sum).isEqualTo(7L);
        }
    }

    /** This test's class path, without the engines and the libraries that only they bring. */
    private static URLClassLoader withoutEngines() throws IOException {
        List<URL> kept = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            File file = new File(entry);
            URL url = file.toURI().toURL();
            try (URLClassLoader alone = new URLClassLoader(new URL[] {url}, null)) {
                if (alone.findResource(ENGINE_SERVICE) == null
                        && !file.getName().matches("(ratis|aspectj).*|")) {
                    kept.add(url);
                }
            }
        }
        return new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }
}
