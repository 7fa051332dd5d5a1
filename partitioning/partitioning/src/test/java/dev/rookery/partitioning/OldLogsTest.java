package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.DurableCluster;
import dev.rookery.LocalCluster;
import dev.rookery.PlacementKind;
import dev.rookery.Recovery;
import dev.rookery.Server;
import dev.rookery.StoreKind;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.recovery.OldLogCheck;
import dev.rookery.partitioning.OldLogService.Show;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Opens the directories in which the first release has left {@link OldLogs}. */
class OldLogsTest {
    private static final Path STORED = Path.of("src/test/resources/stored/format-1/logs");
    private static final String ACCEPT_PROPERTY = "rookery.accept-new-results";

    @TempDir
    Path temporary;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SHARED_VALUE            | p0r0 | The Thing at the key "b0" would now have another value
            SHARED_BY_STEPS         | p0r0 | The Thing at the key "b0" would now have another value
            HELD_TWICE              | p0r0 | would now leave another value at the key "a0"
            VIEW                    | p0r0 | would now have another result
            TRANSIENT_IN_RESULT     | p0r0 | would now have another result
            TRANSIENT_IN_EVENT      | p0r0 | would now emit other events
            CHANGED_AFTER_READ      | p0r0 | succeeded then, and would now fail .* had only read
            UNDECODABLE             | p0r0 | succeeded then, and would now fail .* An order needs a line
            UNENCODABLE             | p0r0 | failed then .* Thing.nickname holds null.* would now succeed
            STORED_TWICE            | p0r0 | failed then .* has been stored before.* would now succeed
            IMMUTABLE_IN_SNAPSHOT   | p0r0 | failed then .*UnsupportedOperationException.* would now succeed
            IMMUTABLE_AFTER_UNDO    | p0r0 | failed then .*UnsupportedOperationException.* would now succeed
            DROPPED_BY_UNDO         | p0r0 | would now keep all of the object at the key "a0"
            IMMUTABLE_IN_EXCHANGE   | p1r0 | failed then .*UnsupportedOperationException.* would now succeed
            IMMUTABLE_FROM_BORROWER | p1r0 | failed then .*UnsupportedOperationException.* would now succeed
            """)
    void aLogThatWouldGiveOtherResultsIsRefusedWithTheCureAndLeftAsItWas(
            OldLogs history, String node, String difference) throws IOException {
        ClusterConfig config = copy(history);

        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> Server.start(config, node, new OldLogService()).close())
                .withMessageMatching(".*" + difference + ".*")
                .withMessageContaining("Start the cluster with the earlier release, take a backup");

        assertThat(contents(data())).isEqualTo(contents(STORED.resolve(history.name())));
    }

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void aLogThatGivesTheSameResultsOpens(StoreKind store) throws IOException {
        ClusterConfig config = copy(OldLogs.HARMLESS).toBuilder().store(store).build();
        try (DurableCluster cluster = new DurableCluster(config, node -> new OldLogService()).startAll();
                Client client = cluster.client().connect()) {
            assertThat(Stream.of("a0", "b0", "j0", "c0", "c1", "d1", "r1").map(key -> client.call(new Show(key))))
                    .containsExactly(
                            "0 [frozen] []",
                            "1 [frozen] []",
                            "[line, line, line, line]",
                            "0 [added] []",
                            "0 [] []",
                            "0 [set] []",
                            "4 [] [row2, row3]");
        }
    }

    @Test
    void aClusterOfOnePartitionGrowsAndRestarts() throws IOException {
        ClusterConfig config = copy(OldLogs.ONE_PARTITION);
        try (DurableCluster cluster = new DurableCluster(config, node -> new OldLogService()).startAll();
                Client client = cluster.client().connect()) {
            cluster.startGroup(1);
            cluster.admin().addPartition(1);
            cluster.stop("p0r0");
            cluster.start("p0r0");

            assertThat(Stream.of("a0", "b1", "c2", "j3", "d5").map(key -> client.call(new Show(key))))
                    .containsExactly("1 [] []", "2 [] []", "1 [] []", "[line, line]", "1 [] []");
            assertThat(cluster.status("p1r0").keys()).isEqualTo(3);
        }
    }

    @Test
    void theOldLogOfOnePartitionIsNotReplayedUnderAnotherPlacement() throws IOException {
        ClusterConfig config = copy(OldLogs.ONE_PARTITION).toBuilder()
                .placement(PlacementKind.DYNAMIC)
                .build();

        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> Server.start(config, "p0r0", new OldLogService()).close())
                .withMessageContaining("whose placement was static");
    }

    @Test
    void thePlacementStaysUntilASnapshotCoversTheOldLogAlsoIfNewEntriesFollow() throws IOException {
        ClusterConfig config = copy(OldLogs.ONE_PARTITION);
        ClusterConfig dynamic =
                config.toBuilder().placement(PlacementKind.DYNAMIC).build();
        try (DurableCluster cluster = new DurableCluster(config, node -> new OldLogService()).startAll()) {
            cluster.awaitReady();
            // A clean stop would write a second snapshot, after which the old entries may be purged.
            cluster.stop("p0r0");

            // This leaves what a crash before the first new snapshot would.
            for (Path snapshot : cluster.files("p0r0", "snapshot-")) {
                Files.delete(snapshot);
            }
        }
        try (DirectoryStream<Path> old = Files.newDirectoryStream(STORED.resolve("ONE_PARTITION/p0r0"), "snapshot-*")) {
            for (Path snapshot : old) {
                Files.copy(snapshot, data().resolve("p0r0").resolve(snapshot.getFileName()));
            }
        }

        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> Server.start(dynamic, "p0r0", new OldLogService()).close())
                .withMessageContaining("whose placement was static");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Recovery.of(dynamic).recover(temporary.resolve("backup"), new OldLogService()))
                .withMessageContaining("whose placement was static");

        try (DurableCluster cluster = new DurableCluster(config, node -> new OldLogService()).startAll()) {
            cluster.stopCleanly("p0r0");
        }
        OldLogCheck.beforeStart(dynamic, dynamic.node("p0r0"), new OldLogService());
    }

    @ParameterizedTest
    @EnumSource(names = {"REMOTE_READS_BY_EXCHANGE", "REMOTE_READS_BY_BORROW"})
    void aLogWithAnAnswerForEachRemoteReadOpens(OldLogs history) throws IOException {
        try (DurableCluster cluster = new DurableCluster(copy(history), node -> new OldLogService()).startAll();
                Client client = cluster.client().connect()) {
            assertThat(Stream.of("a0", "a1").map(key -> client.call(new Show(key))))
                    .containsExactly("12 [] [row0, row1, row2, row3]", "12 [] [row0, row1, row2, row3]");
        }
    }

    @Test
    void aFollowerThatLacksEntriesWhichNoStartHasCheckedGetsASnapshot() throws IOException {
        try (DurableCluster cluster =
                        new DurableCluster(copy(OldLogs.LAGGING_FOLLOWER), node -> new OldLogService()).startAll();
                Client client = cluster.client().connect()) {
            eventually(() -> !cluster.files("p0r2", "snapshot-").isEmpty());
            cluster.awaitAgreement();
            assertThat(client.call(new Show("a0"))).isEqualTo("3 [] []");
        }
    }

    @Test
    void aRecoveryRefusesOtherResultsUnlessTheOperatorAcceptsThem() throws IOException {
        ClusterConfig config = copy(OldLogs.SHARED_VALUE);
        Path backup = temporary.resolve("backup");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Recovery.of(config).recover(backup, new OldLogService()))
                .withMessageContaining(ACCEPT_PROPERTY);
        assertThat(contents(data())).isEqualTo(contents(STORED.resolve(OldLogs.SHARED_VALUE.name())));

        System.setProperty(ACCEPT_PROPERTY, "true");
        try {
            assertThatIllegalArgumentException()
                    .isThrownBy(() ->
                            Server.start(config, "p0r0", new OldLogService()).close())
                    .withMessageContaining("would give other results");
            Recovery.of(config).recover(backup, new OldLogService());
        } finally {
            System.clearProperty(ACCEPT_PROPERTY);
        }
        try (LocalCluster cluster =
                        LocalCluster.of(OldLogService::new).replicas(1).start();
                Client client = cluster.client()) {
            Admin.of(cluster.config()).restore(backup, new OldLogService());
            assertThat(client.call(new Show("a0"))).isEqualTo("0 [added] []");
            assertThat(client.call(new Show("b0"))).isEqualTo("0 [] []");
        }
    }

    private Path data() {
        return temporary.resolve("data");
    }

    private ClusterConfig copy(OldLogs history) throws IOException {
        for (Map.Entry<Path, String> file :
                contents(STORED.resolve(history.name())).entrySet()) {
            Path target = data().resolve(file.getKey());
            Files.createDirectories(target.getParent());
            Files.write(target, HexFormat.of().parseHex(file.getValue()));
        }
        return history.settings(data(), LoopbackNodes.nodes(history.partitions(), history.replicas()))
                .build();
    }

    private static Map<Path, String> contents(Path root) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(root.relativize(file), HexFormat.of().formatHex(Files.readAllBytes(file)));
            }
        }
        return contents;
    }
}
