package dev.rookery.partitioning;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Clusters;
import dev.rookery.CommandFailedException;
import dev.rookery.Counters.Get;
import dev.rookery.DurableCluster;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.Poison;
import dev.rookery.StepFailedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PoisonAcrossPartitionsTest {
    private static final List<String> BOTH = List.of("k0", "k1");

    @ParameterizedTest
    @EnumSource
    void anErrorFailsTheCommandAtAllItsPartitions(Execution execution) {
        try (LocalCluster cluster = start(execution, () -> {});
                Client client = Clusters.patientClient(cluster)) {
            assertThatThrownBy(() -> client.call(new Poison.AddThenRecurse(BOTH)))
                    .isInstanceOf(CommandFailedException.class)
                    .hasMessageContaining("StackOverflowError");
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(0L, 0L);

            // An independent command is undone only where it failed.
            assertThatThrownBy(() -> client.call(new Poison.AddToEach(BOTH, "k1")))
                    .isInstanceOf(StepFailedException.class)
                    .hasMessageContaining("StackOverflowError");
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(1L, 0L);
            Clusters.awaitAgreement(cluster);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anErrorAtOneReplicaDoesNotFailIt(Execution execution) {
        AtomicBoolean thrown = new AtomicBoolean();
        Runnable once = () -> {
            if (!thrown.getAndSet(true)) {
                throw new OutOfMemoryError("once");
            }
        };
        try (LocalCluster cluster = start(execution, once);
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Poison.AddThenHook(BOTH));
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(1L, 1L);
            Clusters.awaitAgreement(cluster);
        }
    }

    /** Its followers ask the lender for an object, but only a leader's requests are sent. */
    @Test
    void aBorrowersLeaderThatMeetsAnErrorAloneBeforeItsFirstRequestGivesWay(@TempDir Path data) {
        Set<String> victims = ConcurrentHashMap.newKeySet();
        ClusterConfig config = DurableCluster.settings(data, 2, 3)
                .engine("bft-smart")
                .execution(Execution.BORROW)
                .build();
        try (DurableCluster cluster = new DurableCluster(
                                config,
                                node -> new Poison(() -> {
                                    if (victims.remove(node)) {
                                        throw new OutOfMemoryError("once");
                                    }
                                }))
                        .startAll();
                Client client = cluster.client().connect()) {
            victims.addAll(List.of(cluster.leader(0), cluster.leader(1)));
            client.call(new Poison.HookThenAdd(BOTH));
            assertThat(victims).hasSize(1);
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(1L, 1L);
        }
    }

    /** Partition 0 votes to abort. Partition 1 has run the command, so it vetoes. */
    @Test
    void aVetoedAbortDoesNotStopAReplicaThatFinishesTheCommandAtReplay(@TempDir Path data) {
        AtomicBoolean failing = new AtomicBoolean(true);
        try (DurableCluster cluster = DurableCluster.start(
                        data,
                        2,
                        1,
                        node -> new Poison(() -> {
                            if (node.equals("p0r0") && failing.get()) {
                                throw new OutOfMemoryError("too little heap");
                            }
                        }));
                Client client = cluster.client().connect()) {
            CompletableFuture<Void> call = client.submit(new Poison.AddThenHook(BOTH));
            eventually(() -> String.valueOf(cluster.status("p0r0").problem()).contains("cannot be failed"));
            cluster.stop("p0r0");
            failing.set(false);
            cluster.start("p0r0");
            assertThat(call).succeedsWithin(PATIENCE);
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(1L, 1L);
        }
    }

    private static LocalCluster start(Execution execution, Runnable hook) {
        return Clusters.of(() -> new Poison(hook))
                .partitions(2)
                .replicas(3)
                .configure(settings -> settings.execution(execution))
                .start();
    }
}
