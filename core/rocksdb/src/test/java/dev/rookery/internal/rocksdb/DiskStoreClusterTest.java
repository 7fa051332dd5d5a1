package dev.rookery.internal.rocksdb;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Clusters;
import dev.rookery.Counters;
import dev.rookery.DurableCluster;
import dev.rookery.LocalCluster;
import dev.rookery.PRObject;
import dev.rookery.Recovery;
import dev.rookery.StateMachine;
import dev.rookery.StoreKind;
import dev.rookery.WireName;
import dev.rookery.internal.storage.SnapshotName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Real servers on the disk store, with a cache that holds only a part of the keys. */
@Execution(ExecutionMode.CONCURRENT)
class DiskStoreClusterTest {
    private static final String NODE = "p0r0";
    private static final int KEYS = 500;

    /** A later version of {@link Counters}, whose counters have one more field. */
    static final class LabelledCounters extends StateMachine {
        @WireName("Counter")
        static final class Counter extends PRObject {
            long value;
            String label = "new";

            Counter() {
                MADE.incrementAndGet();
            }
        }

        static final AtomicInteger MADE = new AtomicInteger();

        LabelledCounters() {
            stores(Counter.class);
            on(Counters.Add.class, add -> write(Counter.class, add.key()).value += add.amount());
        }
    }

    /** Stores bytes that do not compress. */
    static final class Noise extends StateMachine {
        Noise() {
            stores(Counters.Blob.class);
            onVoid(Counters.Fill.class, fill -> {
                byte[] bytes = new byte[fill.bytes()];
                random().nextBytes(bytes);
                write(Counters.Blob.class, fill.key()).bytes = bytes;
            });
        }
    }

    @TempDir
    Path data;

    @Test
    void aFullStoreHasRoomAgainAfterItsObjectsHaveShrunk() throws IOException {
        ClusterConfig config = DurableCluster.settings(data, 1, 1)
                .store(StoreKind.DISK)
                .snapshotAfterBytes(64 << 20)
                .storeLimitBytes(8 << 20)
                .build();
        try (DurableCluster cluster = new DurableCluster(config, node -> new Noise()).startAll();
                Client client = cluster.client().connect()) {
            IntStream.range(0, 19).forEach(key -> client.call(new Counters.Fill("key-" + key, "", 100_000)));
            // The store may count an entry twice while it is flushed, so the small objects stay far below the limit.
            client.call(new Counters.Fill("last", "", 7_000_000));
            cluster.admin().snapshot();
            eventually(() -> String.valueOf(cluster.status(NODE).problem()).contains("refuses commands"));

            client.call(new Counters.Fill("last", "", 0));

            eventually(() -> !String.valueOf(cluster.status(NODE).problem()).contains("full"));
            client.call(new Counters.Fill("more", "", 100_000));
            eventually(() -> cluster.files(NODE, "").stream()
                    .filter(file -> file.toString().endsWith(".sst"))
                    .allMatch(file -> file.toFile().length() < 4_000_000));
        }
    }

    @Test
    void aReplicaChangesItsStoreByARestartInBothDirections() throws IOException {
        try (DurableCluster cluster = cluster(1, Counters::new)) {
            cluster.use(StoreKind.MEMORY);
            addToAll(cluster.startAll(), 1);
            cluster.admin().snapshot();
            addToAll(cluster, 2);

            restart(cluster, StoreKind.DISK);
            eventually(() -> saved(cluster, NODE).stream().allMatch(SnapshotName::isCheckpoint));
            addToAll(cluster, 3);
            restart(cluster, StoreKind.DISK);
            assertThat(cluster.status(NODE).keys()).isEqualTo(KEYS);
            addToAll(cluster, 4);

            restart(cluster, StoreKind.MEMORY);
            eventually(() -> saved(cluster, NODE).stream().noneMatch(SnapshotName::isCheckpoint));
            addToAll(cluster, 5);
        }
    }

    @Test
    void aReplicaIsRebuiltFromACheckpointAndAgreesWithOneOnTheMemoryStore() throws IOException {
        try (DurableCluster cluster = cluster(3, Counters::new)) {
            cluster.start(NODE);
            cluster.start("p0r1");
            cluster.use(StoreKind.MEMORY).start("p0r2");
            cluster.awaitReady();
            if (cluster.leader(0).equals("p0r2")) {
                cluster.server("p0r2").drain();
                eventually(() -> !cluster.leader(0).equals("p0r2"));
            }
            String leader = cluster.leader(0);
            String rebuilt = leader.equals(NODE) ? "p0r1" : NODE;
            int round = 0;
            do {
                addToAll(cluster, ++round);
            } while (cluster.files(leader, "log_").stream()
                    .anyMatch(file -> file.toString().matches(".*log_(inprogress_0|0-.*)")));

            cluster.stop(rebuilt);
            cluster.wipe(rebuilt);
            cluster.use(StoreKind.DISK).start(rebuilt);
            addToAll(cluster, ++round);

            eventually(() -> saved(cluster, rebuilt).stream().anyMatch(SnapshotName::isCheckpoint));
            cluster.awaitAgreement();
        }
    }

    @Test
    void aCheckpointOpensUnderANewSchemaWithoutItsObjectsBeingDecoded() {
        AtomicReference<Supplier<StateMachine>> version = new AtomicReference<>(Counters::new);
        try (DurableCluster cluster = cluster(1, () -> version.get().get()).startAll()) {
            addToAll(cluster, 1);
            cluster.stopCleanly(NODE);

            version.set(LabelledCounters::new);
            cluster.startAll();
            assertThat(LabelledCounters.MADE).hasValue(0);
            addToAll(cluster, 2);
            cluster.stopCleanly(NODE);

            version.set(Counters::new);
            addToAll(cluster.startAll(), 3);
        }
    }

    @Test
    void aCheckpointWithAMissingOrDamagedFileIsRefused() throws IOException {
        try (DurableCluster cluster = cluster(1, Counters::new).startAll()) {
            addToAll(cluster, 1);
            cluster.stopCleanly(NODE);
            Path root = cluster.directory(NODE);
            assertThat(root.resolve("store")).doesNotExist();
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(checkpoint(cluster))))
                    .isEqualTo("rwx------");

            for (Map.Entry<Path, byte[]> file : contents(checkpoint(cluster)).entrySet()) {
                byte[] content = file.getValue();
                Files.delete(file.getKey());
                assertThatThrownBy(() -> cluster.start(NODE))
                        .hasMessageContainingAll(file.getKey() + " is damaged", "move " + root + " away");
                if (content.length > 0 && !file.getKey().toString().endsWith(".sst")) {
                    byte[] damaged = content.clone();
                    damaged[damaged.length / 2] ^= 1;
                    Files.write(file.getKey(), damaged);
                    assertThatThrownBy(() -> cluster.start(NODE)).hasMessageContaining(file.getKey() + " is damaged");
                }
                Files.write(file.getKey(), content);
            }

            addToAll(cluster.startAll(), 2);
            cluster.admin().snapshot();
            Path records = checkpoint(cluster).resolve("records");
            Files.delete(records);
            eventually(() -> String.valueOf(cluster.status(NODE).problem()).contains(records + " is gone")
                    || !records.startsWith(checkpoint(cluster)));
        }
    }

    @Test
    void aReplicaThatReadsADamagedBlockStopsWithAdviceAndGivesNoResult() throws IOException {
        try (DurableCluster cluster = cluster(1, Counters::new).startAll()) {
            addToAll(cluster, 1);
            cluster.stopCleanly(NODE);
            for (Map.Entry<Path, byte[]> file : contents(checkpoint(cluster)).entrySet()) {
                if (file.getKey().toString().endsWith(".sst")) {
                    // Each file starts with the block of its lowest keys.
                    file.getValue()[0] ^= 1;
                    Files.write(file.getKey(), file.getValue());
                }
            }

            CompletableFuture<Void> stopped = cluster.start(NODE).stopped();
            try (Client client = cluster.client().connect()) {
                CompletableFuture<Long> read = client.submit(new Counters.Get("key-0"));

                assertThat(Clusters.failureOf(stopped))
                        .hasMessageContainingAll("is damaged", "move " + cluster.directory(NODE) + " away");
                assertThat(read).isNotDone();
            }
        }
    }

    @Test
    void aRecoveryAndABackupHoldEveryObjectAndRestoreIntoAClusterThatLeavesNoFiles(@TempDir Path elsewhere)
            throws IOException {
        try (DurableCluster cluster = cluster(1, Counters::new).startAll()) {
            addToAll(cluster, 1);
            cluster.admin().snapshot();
            addToAll(cluster, 2);
            cluster.stop(NODE);
            Map<Path, byte[]> before = contents(checkpoint(cluster));

            Recovery.of(cluster.config()).recover(elsewhere.resolve("recovered"), new Counters());

            assertThat(contents(checkpoint(cluster))).containsExactlyEntriesOf(before);
        }
        for (List<String> files : List.of(List.of("recovered", "backup"), List.of("backup", "last"))) {
            try (LocalCluster cluster = Clusters.of(Counters::new)
                            .replicas(1)
                            .configure(settings -> settings.engine("bft-smart")
                                    .dataDirectory(elsewhere)
                                    .store(StoreKind.DISK)
                                    .storeCacheBytes(64 << 10))
                            .start();
                    Client client = Clusters.patientClient(cluster)) {
                Admin.of(cluster.config()).restore(elsewhere.resolve(files.get(0)), new Counters());
                Admin.of(cluster.config()).backup(elsewhere.resolve(files.get(1)));
                addToAll(client, 3);
                assertThat(elsewhere.resolve(NODE).resolve("store")).isNotEmptyDirectory();
            }
            assertThat(elsewhere.resolve(NODE)).isEmptyDirectory();
        }
    }

    private DurableCluster cluster(int replicas, Supplier<StateMachine> service) {
        ClusterConfig config = DurableCluster.settings(data, 1, replicas)
                .store(StoreKind.DISK)
                .storeCacheBytes(64 << 10)
                .build();
        return new DurableCluster(config, node -> service.get());
    }

    private static void restart(DurableCluster cluster, StoreKind store) {
        cluster.stop(NODE);
        cluster.use(store);
        cluster.startAll();
    }

    private static void addToAll(DurableCluster cluster, long expected) {
        try (Client client = cluster.client().connect()) {
            addToAll(client, expected);
        }
    }

    private static void addToAll(Client client, long expected) {
        List<CompletableFuture<Long>> sums = IntStream.range(0, KEYS)
                .mapToObj(key -> client.submit(new Counters.Add("key-" + key, 1)))
                .toList();
        assertThat(sums.stream().map(CompletableFuture::join)).containsOnly(expected);
    }

    private static List<SnapshotName> saved(DurableCluster cluster, String node) throws IOException {
        return SnapshotName.in(cluster.directory(node));
    }

    private static Path checkpoint(DurableCluster cluster) throws IOException {
        return cluster.directory(NODE).resolve(saved(cluster, NODE).get(0).fileName());
    }

    private static Map<Path, byte[]> contents(Path directory) throws IOException {
        Map<Path, byte[]> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(file, Files.readAllBytes(file));
            }
        }
        return contents;
    }
}
