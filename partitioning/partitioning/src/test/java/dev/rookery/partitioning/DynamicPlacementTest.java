package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.Admin;
import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.Clusters;
import dev.rookery.LocalCluster;
import dev.rookery.NodeStatus;
import dev.rookery.PlacementKind;
import dev.rookery.PlacementPolicy;
import dev.rookery.Repartitioned;
import dev.rookery.Repartitioning;
import dev.rookery.Server;
import dev.rookery.Subscription;
import dev.rookery.partitioning.NamedTexts.Append;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** On real clusters of two partitions. The simulator and the fault suite add the crashes. */
@Execution(CONCURRENT)
class DynamicPlacementTest {
    private static final Repartitioning ON_REQUEST =
            Repartitioning.defaults().withPlanAfter(1L << 50).withPlanEvery(Duration.ofDays(1));

    private volatile PlacementPolicy policy = PlacementPolicy.Usage::graphCut;

    @TempDir
    Path directory;

    @Test
    void keysThatAreUsedTogetherComeTogetherUnaskedAndServeOnWithoutTheOracle() {
        try (LocalCluster cluster = start(settings -> settings.repartitioning(ON_REQUEST.withPlanAfter(200)));
                Client client = Clusters.patientClient(cluster)) {
            AtomicInteger rounds = new AtomicInteger();
            eventually(() -> {
                client.load(
                        IntStream.range(0, 20).mapToObj(pair -> new Append(List.of("0k" + pair, "1k" + pair), "x")),
                        done -> {});
                return rounds.incrementAndGet() % 10 == 0 && cluster.status().multiPartitionShare() < 0.3;
            });
            assertThat(keysByPartition(cluster)).hasSize(2).allMatch(keys -> keys >= 14 && keys <= 26);

            cluster.crash("o0");

            assertThat(cluster.status().canServe()).isTrue();
            try (Client newcomer = Client.connect(cluster.config())) {
                for (int pair = 0; pair < 20; pair++) {
                    assertThat(newcomer.call(new Append(List.of("0k" + pair, "1new" + pair), "")))
                            .hasSize(rounds.get());
                    assertThat(newcomer.call(new Append(List.of("1k" + pair), "")))
                            .hasSize(rounds.get());
                }
            }
            assertThatThrownBy(() -> Admin.of(cluster.config())
                            .withTimeout(Duration.ofMillis(200))
                            .repartition())
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("location oracle");
        }
    }

    @Test
    void aKeyThatFitsNoMessageMovesWholeAndOneThatCannotBeEncodedStays() {
        try (LocalCluster cluster = start(settings -> {});
                Client client = Clusters.patientClient(cluster)) {
            client.call(new NamedTexts.Fill("0big", 5000, 100));
            client.call(new NamedTexts.Fill("0big", 1, 9 << 20));
            client.call(new NamedTexts.Tie("0knot"));
            client.call(new NamedTexts.Tie("0knot"));

            assertThat(move(cluster, Map.of("0big", 1, "0knot", 1, "0nothing", 1)))
                    .isEqualTo(new Repartitioned(1, 1));

            assertThat(client.call(new NamedTexts.Weigh("0big"))).isEqualTo(500_000 + (9 << 20));
            assertThat(keysByPartition(cluster)).containsExactly(1L, 1L);
        }
    }

    @Test
    void aKeyMovesThatTakesLongerToWeighThanAnErrandMay() {
        try (LocalCluster cluster = start(settings -> {});
                Client client = Clusters.patientClient(cluster)) {
            client.call(new NamedTexts.PutSlow("0slow"));
            client.call(new NamedTexts.PutSlow("0slow"));
            NamedTexts.SlowCodec.millis = 5 * cluster.config().leaderTimeout().toMillis() / 2;

            assertThat(move(cluster, Map.of("0slow", 1)).movedKeys()).isOne();
        }
    }

    @Test
    void noPartitionJoinsWhileAKeyThatItNeedsCannotBeEncoded() {
        // With a second partition, the command that ties the knot would span both, and so would encode it and fail.
        try (LocalCluster cluster = start(1, settings -> {});
                Client client = Clusters.patientClient(cluster)) {
            client.call(new NamedTexts.Tie("*knot"));
            client.call(new NamedTexts.Tie("*knot"));
            assertThatThrownBy(cluster::addPartition)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("cannot be encoded");

            client.call(new NamedTexts.Remove("*knot"));
            Admin.of(cluster.config()).addPartition(1);
            assertThat(cluster.status().byPartition()).hasSize(2);
        }
    }

    @Test
    void aLargeObjectThatIsPlacedEverywhereIsRestoredWhereCommandsBorrow() {
        Path backup = directory.resolve("backup");
        try (LocalCluster cluster =
                        Clusters.of(() -> new NamedTexts(policy)).replicas(1).start();
                Client client = Clusters.patientClient(cluster)) {
            client.call(new NamedTexts.Fill("*big", 1, 6 << 20));
            Admin.of(cluster.config()).backup(backup);
        }
        try (LocalCluster cluster = start(settings -> settings.execution(dev.rookery.Execution.BORROW));
                Client client = Clusters.patientClient(cluster)) {
            Admin.of(cluster.config()).restore(backup, new NamedTexts(policy));

            assertThat(client.call(new NamedTexts.Weigh("*big"))).isEqualTo(6 << 20);
        }
    }

    @Test
    void aDeletedKeyLeavesTheTableOfExceptions() {
        try (LocalCluster cluster = start(settings -> {});
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Append(List.of("0gone", "0stays"), "x"));
            long epoch = move(cluster, Map.of("0gone", 1, "0stays", 1)).epoch();

            client.call(new NamedTexts.Remove("0gone"));

            eventually(() -> cluster.status().epoch() > epoch);
            assertThat(client.call(new Append(List.of("0gone"), "y"))).isEqualTo("y");
            assertThat(keysByPartition(cluster)).containsExactly(1L, 1L);
        }
    }

    @Test
    void aPolicyThatThrowsOrTalksNonsenseMovesNothing() {
        try (LocalCluster cluster = start(settings -> {});
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Append(List.of("0a", "0" + "x".repeat(300), "*a"), "x"));

            assertThat(move(cluster, Map.of("0a", 7, "*a", 1, "0" + "x".repeat(300), 1))
                            .movedKeys())
                    .isZero();
            policy = usage -> {
                throw new AssertionError("on purpose");
            };
            assertThatThrownBy(Admin.of(cluster.config())::repartition)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("policy failed", "on purpose");

            assertThat(move(cluster, Map.of("0a", 1))).isEqualTo(new Repartitioned(1, 1));
        }
    }

    @Test
    void aSubscriberHearsEachEventOnceWhileItsKeyGoesBackAndForth() {
        try (LocalCluster cluster = start(settings -> {});
                Client writer = Clusters.patientClient(cluster);
                Client reader = Clusters.patientClient(cluster)) {
            List<String> heard = new CopyOnWriteArrayList<>();
            Subscription subscription =
                    reader.subscribe("0a", NamedTexts.Changed.class, event -> heard.add(event.text()));
            AtomicInteger written = new AtomicInteger();

            try (BackgroundLoad load = new BackgroundLoad(
                    1, thread -> () -> writer.call(new Append(List.of("0a"), written.getAndIncrement() % 10 + "")))) {
                for (int target : new int[] {1, 0, 1}) {
                    load.awaitSteps(10);
                    assertThat(move(cluster, Map.of("0a", target)).movedKeys()).isOne();
                }
            }

            assertThat(reader.call(new Append(List.of("0a"), "!")))
                    .hasSize(written.get() + 1)
                    .isEqualTo(String.join("", heard));
            assertThat(subscription.ended()).isNotDone();
        }
    }

    @Test
    void aClusterGrowsAndShrinksUnderLoadAndThenRestartsAndIsBackedUp() {
        List<String> keys = Stream.concat(IntStream.range(0, 10).mapToObj(slot -> slot + "k"), Stream.of("*all"))
                .toList();
        try (LocalCluster cluster = start(settings -> settings.engine("raft").snapshotAfterBytes(16 << 10));
                Client client = Clusters.patientClient(cluster)) {
            ClusterConfig first = cluster.config();
            AtomicInteger written = new AtomicInteger();
            client.call(new Append(keys, ""));

            try (BackgroundLoad load = new BackgroundLoad(2, thread -> () -> {
                client.call(new Append(keys, "x"));
                written.incrementAndGet();
            })) {
                assertThat(cluster.addPartition()).isEqualTo(2);
                load.awaitSteps(10);
                cluster.removePartition(0);
                load.awaitSteps(10);
            }
            cluster.config().nodes().forEach(node -> cluster.restart(node.name()));

            try (Client withOldSettings =
                    Client.builder(first).timeout(Clusters.PATIENCE).connect()) {
                assertThat(keys)
                        .allMatch(key -> withOldSettings
                                        .call(new Append(List.of(key), ""))
                                        .length()
                                == written.get());
            }
            assertThat(keysByPartition(cluster)).hasSize(2).allMatch(count -> count > 1);
            assertThatThrownBy(() -> Admin.of(first).addPartition(0)).hasMessageContaining("retired");
            assertThatThrownBy(() -> Admin.of(first).backup(directory.resolve("partial")))
                    .hasMessageContaining("partition 2");
            assertThat(Admin.of(cluster.config()).backup(directory.resolve("whole")))
                    .isEqualTo(keys.size());
        }
    }

    @Test
    void aRetiredPartitionThatComesBackEmptyServesNobodyAndARestartedOracleFindsTheRest() {
        try (LocalCluster cluster = start(settings -> {});
                Client client = Clusters.patientClient(cluster)) {
            ClusterConfig first = cluster.config();
            client.call(new Append(List.of("0a"), "kept"));
            List<String> heard = new CopyOnWriteArrayList<>();
            Subscription everywhere =
                    client.subscribe("*a", NamedTexts.Changed.class, event -> heard.add(event.text()));
            cluster.removePartition(0);

            try (Server ghost = Server.start(first, "p0r0", new NamedTexts(policy));
                    Client withOldSettings = Client.builder(first)
                            .oracle(new Registers().oracle())
                            .timeout(Clusters.PATIENCE)
                            .connect()) {
                eventually(() -> String.valueOf(
                                ClusterStatus.fetch(first).nodes().get(0).problem())
                        .contains("has been retired"));
                assertThat(withOldSettings.call(new Append(List.of("0a", "*a"), "!")))
                        .isEqualTo("kept!");
            }
            eventually(() -> heard.equals(List.of("!")));
            assertThat(everywhere.ended()).isNotDone();
            assertThat(ClusterStatus.fetchWithDigests(first).canServe()).isTrue();

            cluster.addPartition();
            assertThat(ClusterStatus.fetchWithDigests(first).canServe())
                    .as("with settings that lack a partition")
                    .isFalse();
            cluster.removePartition(1);
            assertThat(cluster.addPartition())
                    .as("with all the first partitions gone")
                    .isEqualTo(3);
            cluster.restart("o0");

            assertThat(Admin.of(cluster.config()).repartition().epoch())
                    .isEqualTo(cluster.status().epoch());
        }
    }

    @Test
    void anOrderedClientKeepsItsOrderAndItsPaceWhenItsKeysHaveMoved() {
        try (LocalCluster cluster = start(settings -> {});
                Client client = cluster.clientBuilder()
                        .ordered(true)
                        .timeout(Clusters.PATIENCE)
                        .connect()) {
            client.call(new Append(List.of("0a", "0b"), ""));
            move(cluster, Map.of("0a", 1));

            client.load(
                    IntStream.range(0, 3000)
                            .mapToObj(
                                    i -> new Append(i % 1000 < 990 ? List.of("0a") : List.of("0a", "0b"), i % 10 + "")),
                    done -> {});

            assertThat(client.call(new Append(List.of("0a"), ""))).isEqualTo("0123456789".repeat(300));
            assertThat(cluster.status().byPartition().get(0).position())
                    .as("entries that the old partition logged")
                    .isLessThan(1000);
        }
    }

    @Test
    void theLastPartitionStaysAndAStaticClusterMakesNoPlans() {
        try (LocalCluster alone = Clusters.of(Registers::new)
                .replicas(1)
                .configure(settings -> settings.placement(PlacementKind.DYNAMIC))
                .start()) {
            ClusterConfig fixed =
                    ClusterConfig.builder().nodes(alone.config().nodes(0)).build();

            assertThatThrownBy(() -> alone.removePartition(0))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("last");
            assertThatThrownBy(() -> Admin.of(fixed).repartition())
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("static");
        }
    }

    private LocalCluster start(Consumer<ClusterConfig.Builder> change) {
        return start(2, change);
    }

    private LocalCluster start(int partitions, Consumer<ClusterConfig.Builder> change) {
        return Clusters.of(() -> new NamedTexts(usage -> policy.plan(usage)))
                .partitions(partitions)
                .replicas(1)
                .configure(settings -> settings.placement(PlacementKind.DYNAMIC).repartitioning(ON_REQUEST))
                .configure(change)
                .start();
    }

    private Repartitioned move(LocalCluster cluster, Map<String, Integer> plan) {
        policy = usage -> plan;
        return Admin.of(cluster.config()).repartition();
    }

    private static List<Long> keysByPartition(LocalCluster cluster) {
        return cluster.status().byPartition().stream().map(NodeStatus::keys).toList();
    }
}
