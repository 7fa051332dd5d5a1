package dev.rookery;

import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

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

    /** Stays decoded, so the commands' digests leave it out. */
    static final class InPlace extends PRObject {
        long value;

        @Override
        protected Runnable prepareUndo() {
            long before = value;
            return () -> value = before;
        }
    }

    record StampInPlace() implements Command<Void> {}

    record Create() implements Command<Void> {}

    private static final class Clocked extends Counters {
        Clocked(long clock) {
            stores(InPlace.class);
            onVoid(Stamp.class, stamp -> write(Counter.class, stamp.key()).value = clock);
            onVoid(Create.class, create -> put("t", new InPlace()));
            onVoid(StampInPlace.class, stamp -> write(InPlace.class, "t").value = clock);
        }
    }

    @TempDir
    Path data;

    @ParameterizedTest
    @Execution(CONCURRENT)
    @ValueSource(strings = {"raft", "bft-smart"})
    void theReplicaOnWhichOneCommandDidOtherwiseStopsAndCanBeRebuilt(String engine) throws IOException {
        AtomicLong oddClock = new AtomicLong(2);
        try (DurableCluster cluster = start(engine, node -> node.equals("p0r1") ? oddClock.getAndSet(1) : 1);
                Client client = cluster.client().connect()) {
            client.call(new Stamp("t"));

            assertThat(failureOf(cluster.server("p0r1").stopped()))
                    .hasMessageContaining("p0r1 has diverged: p0r0 and p0r2 agree");

            cluster.stop("p0r1");
            if (engine.equals("raft")) {
                assertThatThrownBy(() -> cluster.start("p0r1")).hasMessageContainingAll("diverged", "rebuild");
                cluster.wipe("p0r1");
            }
            assertThat(client.call(new Counters.Add("t", 0))).isEqualTo(1);
            cluster.start("p0r1");
            cluster.awaitReady();
            cluster.awaitAgreement();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aReplicaThatHasChangedAnObjectInPlaceOtherwiseStops() {
        try (DurableCluster cluster = start("bft-smart", node -> node.equals("p0r2") ? 2 : 1);
                Client client = cluster.client().connect()) {
            client.call(new Create());

            client.call(new StampInPlace());

            assertThat(failureOf(cluster.server("p0r2").stopped())).hasMessageContainingAll("diverged", "the objects");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void replicasThatAllDifferGoOnAndSaySo() {
        try (DurableCluster cluster = start("bft-smart", String::hashCode);
                Client client = cluster.client().connect()) {
            client.call(new Stamp("t"));

            eventually(() -> cluster.config().nodes().stream()
                    .map(node -> cluster.status(node.name()).problem())
                    .allMatch(problem -> problem != null && problem.contains("no majority agrees")));
            assertThat(client.call(new Counters.Add("n", 1))).isEqualTo(1);
        }
    }

    private DurableCluster start(String engine, ToLongFunction<String> clocks) {
        ClusterConfig config = DurableCluster.settings(data, 1, 3)
                .engine(engine)
                .leaderTimeout(Duration.ofMillis(500))
                .build();
        return new DurableCluster(config, node -> new Clocked(clocks.applyAsLong(node))).startAll();
    }
}
