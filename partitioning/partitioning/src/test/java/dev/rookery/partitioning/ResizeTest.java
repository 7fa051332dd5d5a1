package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.Admin;
import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Clusters;
import dev.rookery.DurableCluster;
import dev.rookery.ListKeys;
import dev.rookery.LocalCluster;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.NotRunException;
import dev.rookery.StoreKind;
import dev.rookery.Subscription;
import dev.rookery.partitioning.NamedTexts.Append;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real clusters that start with static placement. A key's first character is its slot. The simulator adds the crashes. */
@Execution(CONCURRENT)
class ResizeTest {
    private static final List<String> KEYS = List.of("0k", "1k", "2k", "3k", "*all");

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void onePartitionGrowsUnderLoadRestartsSwitchesToDynamicPlacementAndShrinks(StoreKind store) {
        ClusterConfig first = DurableCluster.settings(directory, 1, 1)
                .store(store)
                .leaderTimeout(Duration.ofMillis(500))
                .build();
        try (DurableCluster cluster =
                        new DurableCluster(first, node -> new NamedTexts(usage -> Map.of("0k", 1))).startAll();
                Client client = cluster.client().connect()) {
            List<String> heard = new CopyOnWriteArrayList<>();
            Subscription subscription =
                    client.subscribe("1k", NamedTexts.Changed.class, event -> heard.add(event.text()));
            AtomicInteger written = new AtomicInteger();
            try (BackgroundLoad load = new BackgroundLoad(1, thread -> () -> {
                client.call(new Append(KEYS, written.getAndIncrement() % 10 + ""));
                assertThat(client.call(new ListKeys("", 10))).containsExactlyInAnyOrderElementsOf(KEYS);
            })) {
                load.awaitSteps(5);
                cluster.startGroup(1);
                cluster.admin().addPartition(1);
                load.awaitSteps(5);
            }
            String text = client.call(new Append(List.of("1k"), ""));
            assertThat(text).hasSize(written.get()).isEqualTo(String.join("", heard));
            assertThat(subscription.ended()).isNotDone();
            assertThat(List.of(
                            cluster.status("p0r0").keys(),
                            cluster.status("p1r0").keys()))
                    .containsExactly(3L, 3L);

            cluster.startGroup(Node.ORACLE);
            cluster.stop("p0r0");
            cluster.stopCleanly("p1r0");
            cluster.start("p0r0");
            cluster.start("p1r0");
            cluster.admin().repartition();
            assertThat(cluster.status("p1r0").keys()).isEqualTo(4);
            cluster.admin().removePartition(0);

            try (Client withOldSettings =
                    Client.builder(first).timeout(Clusters.PATIENCE).connect()) {
                assertThat(KEYS)
                        .allMatch(key -> withOldSettings
                                .call(new Append(List.of(key), ""))
                                .equals(text));
            }
            assertThat(cluster.admin().backup(directory.resolve("backup"))).isEqualTo(KEYS.size());
        }
    }

    @Test
    void aStoredKeyThatTheOracleDoesNotKnowStaysUsableAndPreventsGrowth() {
        try (LocalCluster cluster = start(1);
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Append(List.of("unknown"), "a"));

            assertThatIllegalArgumentException()
                    .isThrownBy(cluster::addPartition)
                    .withMessageContaining("oracle cannot place a key");

            assertThat(client.call(new Append(List.of("unknown"), "b"))).isEqualTo("ab");
            client.call(new NamedTexts.Remove("unknown"));
            Admin.of(cluster.config()).addPartition(1);
            assertThat(cluster.status().byPartition()).hasSize(2);
        }
    }

    @Test
    void aClusterThatHasShrunkTakesARestoreAndKeepsItsLastPartition() {
        Path backup = directory.resolve("backup");
        try (LocalCluster cluster = start(2);
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Append(KEYS, "x"));
            Admin admin = Admin.of(cluster.config());
            admin.backup(backup);
            KEYS.forEach(key -> client.call(new NamedTexts.Remove(key)));

            cluster.removePartition(0);
            admin.removePartition(0);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> admin.removePartition(1))
                    .withMessageContaining("last");
            admin.restore(backup, new NamedTexts(usage -> Map.of()));

            assertThat(KEYS)
                    .allMatch(key -> client.call(new Append(List.of(key), "")).equals("x"));
            assertThat(cluster.status().byPartition())
                    .extracting(NodeStatus::keys)
                    .containsExactly(5L);
        }
    }

    @Test
    void whileOnePartitionIsDownANewClientReachesAllKeysOfTheOtherAndRunsNothingTwice() {
        try (LocalCluster cluster = start(1)) {
            cluster.addPartition();
            cluster.crash("p0r0");
            try (Client withoutOracle = Client.builder(cluster.config())
                            .timeout(Clusters.PATIENCE)
                            .connect();
                    Client ordered = cluster.clientBuilder()
                            .ordered(true)
                            .timeout(Clusters.PATIENCE)
                            .connect()) {
                CompletableFuture<String> onBoth = withoutOracle.submit(new Append(List.of("1k", "0k"), "!"));
                List<CompletableFuture<String>> calls = IntStream.range(0, 20)
                        .mapToObj(i -> withoutOracle.submit(new Append(List.of("3" + "k".repeat(20 * i)), "x")))
                        .toList();
                ordered.load(IntStream.range(0, 10).mapToObj(i -> new Append(List.of("1k"), i + "")), done -> {});

                assertThat(calls).extracting(CompletableFuture::join).containsOnly("x");
                assertThat(withoutOracle.call(new Append(List.of("1k"), ""))).isEqualTo("0123456789");
                assertThat(withoutOracle.call(new NamedTexts.Weigh("*all"))).isZero();
                withoutOracle.close();
                assertThat(Clusters.failureOf(onBoth)).isInstanceOf(NotRunException.class);
            }
        }
    }

    private static LocalCluster start(int partitions) {
        return Clusters.of(() -> new NamedTexts(usage -> Map.of()))
                .partitions(partitions)
                .replicas(1)
                .start();
    }
}
