package dev.rookery;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.storage.DataDirectoryMetadata;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** What a replica makes of its files. */
class DataDirectoryTest {
    private static final String NODE = "p0r0";

    @TempDir
    Path data;

    @Test
    @Execution(CONCURRENT)
    void aReplicaComesBackFromItsSnapshotAndLogAndClearsAwayPartialFiles() throws IOException {
        DurableCluster cluster = stoppedAfterASnapshot();
        Path snapshot = cluster.files(NODE, "snapshot-").get(0);
        Path partial = Files.copy(snapshot, snapshot.resolveSibling("rookery-1.partial"));
        Path older = Files.writeString(snapshot.resolveSibling("snapshot-1"), "was to be deleted");

        try (cluster;
                Client client = cluster.startAll().client().connect()) {
            assertThat(client.call(new Counters.Get("n"))).isEqualTo(20);
        }

        assertThat(partial).doesNotExist();
        assertThat(older).doesNotExist();
    }

    @Test
    @Execution(CONCURRENT)
    void theDiskHoldsAFewTimesTheStateHoweverMuchIsWritten() throws IOException {
        try (DurableCluster cluster = DurableCluster.start(data, 1, 1, node -> new Counters());
                Client client = cluster.client().connect()) {
            for (int i = 0; i < 200; i++) {
                client.call(new Counters.Fill("k", "x".repeat(10_000), 10));
            }

            eventually(() -> {
                client.call(new Counters.Fill("k", "x".repeat(10_000), 10));
                return cluster.files(NODE, "").stream()
                                .mapToLong(file -> file.toFile().length())
                                .sum()
                        < 200_000;
            });
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aFlippedByteInAnyFileIsRefusedWithTheFileAndTheCure() throws IOException {
        DurableCluster cluster = stoppedAfterASnapshot();
        for (String prefix : List.of("snapshot-", "log_", "identity")) {
            Path file = cluster.files(NODE, prefix).get(0);
            byte[] sound = Files.readAllBytes(file);
            for (int at : new int[] {1, 12, 40}) {
                byte[] flipped = sound.clone();
                flipped[at] ^= 0x10;
                Files.write(file, flipped);

                assertThatThrownBy(() -> cluster.start(NODE))
                        .isInstanceOf(UncheckedIOException.class)
                        .hasMessageContainingAll(file + " is damaged", "move " + cluster.directory(NODE) + " away");
            }
            Files.write(file, sound);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aMissingPartIsDamageAndNoFreshStart() throws IOException {
        DurableCluster cluster = stoppedAfterASnapshot();
        for (String prefix : List.of("snapshot-", "log", "raft-meta", "raft-meta.conf", "promises", "identity")) {
            Path part = cluster.files(NODE, prefix).get(0);
            Path aside = Files.move(part, data.resolve("aside"));

            assertThatThrownBy(() -> cluster.start(NODE)).as(prefix).hasMessageContaining("is damaged");

            Files.move(aside, part);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aSoleReplicaThatHasLostAcknowledgedEntriesRefusesToStartAndChangesNothing() throws IOException {
        DurableCluster cluster = DurableCluster.start(data, 1, 1, node -> new Counters());
        try (cluster;
                Client client = cluster.client().connect()) {
            client.call(new Counters.Add("n", 3));
        }
        Path segment = cluster.files(NODE, "log_inprogress_").get(0);
        byte[] sound = Files.readAllBytes(segment);
        Files.write(segment, new byte[0]);

        assertThatThrownBy(() -> cluster.start(NODE))
                .hasMessageContainingAll(segment + " is damaged", "had acknowledged position");

        Files.write(segment, sound);
        try (cluster;
                Client client = cluster.startAll().client().connect()) {
            assertThat(client.call(new Counters.Get("n"))).isEqualTo(3);
        }
    }

    @Test
    @Execution(CONCURRENT)
    @DisabledOnOs(OS.WINDOWS)
    void aDirectoryMayBeALinkAndItAndBackupsAreForTheirOwnerOnly() throws IOException {
        Path linked = Files.createDirectory(data.resolve("volume"));
        Files.setPosixFilePermissions(linked, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.createSymbolicLink(data.resolve(NODE), linked);
        Path backup = data.resolve("backup");

        try (DurableCluster cluster = DurableCluster.start(data, 1, 2, node -> new Counters())) {
            cluster.admin().backup(backup);

            assertThat(linked.resolve("identity")).exists();
            assertThat(Stream.of(linked, cluster.directory("p0r1")))
                    .allSatisfy(directory -> assertThat(permissions(directory)).isEqualTo("rwx------"));
            assertThat(permissions(backup)).isEqualTo("rw-------");
        }
    }

    @Test
    @Execution(CONCURRENT)
    @DisabledOnOs(OS.WINDOWS)
    void aLinkToNowhereIsRefusedAndNoFreshStart() throws IOException {
        Path unmounted = data.resolve("volume");
        Files.createSymbolicLink(data.resolve(NODE), unmounted);

        assertThatThrownBy(() -> DurableCluster.start(data, 1, 1, node -> new Counters()))
                .hasMessageContaining("is a link to " + unmounted);
    }

    @Test
    @Execution(CONCURRENT)
    void aFileThatIsDeletedWhileTheReplicaRunsShowsInItsStatus() throws IOException {
        ClusterConfig config =
                DurableCluster.settings(data, 1, 1).snapshotAfterBytes(64 << 10).build();
        try (DurableCluster cluster = new DurableCluster(config, node -> new Counters()).startAll();
                Client client = cluster.client().connect()) {
            for (int i = 0; i < 3; i++) {
                client.call(new Counters.Fill("k", "x".repeat(10_000), 10));
            }

            Files.delete(cluster.files(NODE, "log_0-").get(0));
            eventually(() -> String.valueOf(cluster.status(NODE).problem()).contains("The segment from position 1"));

            Files.delete(cluster.directory(NODE).resolve("identity"));
            eventually(() -> String.valueOf(cluster.status(NODE).problem()).contains("identity is gone"));
        }
    }

    @Test
    void theIdentityFileKeepsTheFormatOfItsSettings() throws IOException {
        ClusterConfig config = DurableCluster.settings(data, 1, 1)
                .name("shop")
                .engine("raft")
                .execution(dev.rookery.Execution.BORROW)
                .maxCommandBytes(500_000)
                .sessionLifetime(Duration.ofMinutes(2))
                .ordering(Ordering.rounds(Duration.ofMillis(5), 3))
                .build();
        Path file = data.resolve("identity");

        DataDirectoryMetadata.create(config, config.node(NODE)).write(file);

        assertThat(Files.readAllLines(file))
                .startsWith(
                        "rookery-data-format: 2",
                        "cluster: shop",
                        "node: p0r0",
                        "engine: raft",
                        "partitions: 1",
                        "execution: borrow",
                        "max-command-size: 500000B",
                        "session-lifetime: 120000ms",
                        "ordering: 3 x 5ms",
                        "caching: off");
    }

    @Test
    @Execution(CONCURRENT)
    void settingsThatContradictTheDirectoryAreRefusedWithBothValues() throws IOException {
        DurableCluster cluster = stoppedAfterASnapshot();
        ClusterConfig config = cluster.config();

        assertRefused(config.toBuilder().name("other"), NODE, config.name(), "\"other\"");
        assertRefused(config.toBuilder().nodes(LoopbackNodes.nodes(2, 1)), NODE, "partitions \"1\"", "\"2\"");
        assertRefused(config.toBuilder().engine("bft-smart"), NODE, "\"raft\"", "\"bft-smart\"");
        assertRefused(config.toBuilder().sessionLifetime(Duration.ofSeconds(5)), NODE, "60000ms", "5000ms");
        Files.move(cluster.directory(NODE), cluster.directory("p0r1"));
        assertRefused(config.toBuilder().nodes(LoopbackNodes.nodes(1, 2)), "p0r1", "\"p0r0\"", "\"p0r1\"");
    }

    @Test
    @Execution(CONCURRENT)
    void twoServersCannotShareADirectory() {
        try (DurableCluster cluster = DurableCluster.start(data, 1, 1, node -> new Counters())) {
            assertRefused(
                    cluster.config().toBuilder().nodes(LoopbackNodes.nodes(1, 1)),
                    NODE,
                    "in use by process " + ProcessHandle.current().pid());
        }
    }

    @Test
    @Execution(CONCURRENT)
    void raftNeedsADirectoryAndALocalClusterMakesOneForItsLife() {
        assertRefused(ClusterConfig.builder().engine("raft").nodes(LoopbackNodes.nodes(1, 1)), NODE, "dataDirectory");
        Path made;
        try (LocalCluster cluster = Clusters.of(Counters::new)
                        .replicas(1)
                        .configure(settings -> settings.engine("raft"))
                        .start();
                Client client = Clusters.patientClient(cluster)) {
            made = cluster.config().dataDirectory().orElseThrow();
            client.call(new Counters.Add("n", 3));

            cluster.restart(NODE);

            assertThat(client.call(new Counters.Get("n"))).isEqualTo(3);
        }
        assertThat(made).doesNotExist();
    }

    private static void assertRefused(ClusterConfig.Builder settings, String node, String... words) {
        assertThatThrownBy(() ->
                        Server.start(settings.build(), node, new Counters()).close())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(words);
    }

    /** Its log no longer starts at the beginning, and the counter {@code n} is at 20. */
    private DurableCluster stoppedAfterASnapshot() {
        try (DurableCluster cluster = DurableCluster.start(data, 1, 1, node -> new Counters());
                Client client = cluster.client().connect()) {
            client.call(new Counters.Add("n", 19));
            eventually(() -> {
                client.call(new Counters.Fill("k", "x".repeat(10_000), 100));
                return cluster.files(NODE, "log_0-").isEmpty()
                        && cluster.files(NODE, "log_inprogress_0").isEmpty();
            });
            client.call(new Counters.Add("n", 1));
            return cluster;
        }
    }

    private static String permissions(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
