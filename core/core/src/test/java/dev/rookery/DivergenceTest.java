package dev.rookery;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.server.ReplicaServer;
import dev.rookery.internal.storage.SnapshotName;
import dev.rookery.scheduling.Footprint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DivergenceTest {
    /** Stores what the replica's own clock says. */
    record Stamp(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    private static final class Clocked extends Counters {
        Clocked(long time) {
            AtomicLong clock = new AtomicLong(time);
            onVoid(Stamp.class, stamp -> write(Counter.class, stamp.key()).value = clock.get());
        }
    }

    @TempDir
    Path data;

    @ParameterizedTest
    @Execution(CONCURRENT)
    @ValueSource(strings = {"raft", "bft-smart"})
    void followersThatDifferFromTheLeaderRepairThemselves(String engine) {
        try (DurableCluster cluster = start(engine, 3, String::hashCode);
                Client client = cluster.client().connect()) {
            client.call(new Stamp("t"));
            long acknowledged = client.call(new Counters.Add("t", 0));

            cluster.awaitAgreement();

            if (engine.equals("raft")) {
                // A replay of the command would differ again, so each follower must save what it has fetched.
                eventually(() -> hasSnapshot(cluster, cluster.follower(0)));
            }
            cluster.awaitReady();
            cluster.stop(cluster.leader(0));
            assertThat(client.call(new Counters.Add("t", 0))).isEqualTo(acknowledged);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aReplayThatDiffersIsNeitherServedNorSavedNorRecoveredWithoutTheOperatorsWord() throws IOException {
        AtomicLong clock = new AtomicLong(1);
        try (DurableCluster cluster = start("raft", 1, node -> clock.get())) {
            try (Client client = cluster.client().connect()) {
                client.call(new Stamp("t"));
                // This command's entry brings the digest of the one before.
                client.call(new Counters.Add("n", 1));
            }
            cluster.stop("p0r0");
            clock.set(2);

            cluster.start("p0r0");
            awaitCure(cluster);
            cluster.stopCleanly("p0r0");
            assertThat(hasSnapshot(cluster, "p0r0")).isFalse();
            Recovery recovery = Recovery.of(cluster.config());
            assertThatThrownBy(() -> recovery.plan(new Clocked(2)))
                    .hasMessageContainingAll("Stamp", "is not what was acknowledged", ReplicaServer.ACCEPT_PROPERTY);
            assertThat(recovery.plan(new Clocked(1)).objects()).isEqualTo(2);

            System.setProperty(ReplicaServer.ACCEPT_PROPERTY, "true");
            try {
                cluster.start("p0r0");
            } finally {
                System.clearProperty(ReplicaServer.ACCEPT_PROPERTY);
            }
            eventually(() -> hasSnapshot(cluster, "p0r0"));
            cluster.stop("p0r0");
            cluster.start("p0r0");
            try (Client client = cluster.client().connect()) {
                assertThat(client.call(new Counters.Get("t"))).isEqualTo(2);
            }
        }
    }

    private static void awaitCure(DurableCluster cluster) {
        eventually(() -> String.valueOf(cluster.status("p0r0").problem()).contains(ReplicaServer.ACCEPT_PROPERTY));
        assertThat(cluster.status("p0r0").ready()).isFalse();
    }

    private static boolean hasSnapshot(DurableCluster cluster, String node) throws IOException {
        return !SnapshotName.in(cluster.directory(node)).isEmpty();
    }

    private DurableCluster start(String engine, int replicas, ToLongFunction<String> clocks) {
        ClusterConfig config = DurableCluster.settings(data, 1, replicas)
                .engine(engine)
                .leaderTimeout(Duration.ofMillis(500))
                .build();
        return new DurableCluster(config, node -> new Clocked(clocks.applyAsLong(node))).startAll();
    }
}
