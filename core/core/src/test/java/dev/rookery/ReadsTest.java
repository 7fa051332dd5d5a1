package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.testsupport.TcpProxy;
import dev.rookery.scheduling.Footprint;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Reads that skip the log. */
class ReadsTest {
    record Where(String key) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    record When() implements Command<Instant> {
        @Override
        public Footprint footprint() {
            return Footprint.reads("n");
        }
    }

    /** Notes which replicas run a read. */
    private final class Witness extends Counters {
        Witness(String node) {
            on(Where.class, where -> {
                ranOn.add(node);
                return where.key();
            });
            on(When.class, when -> now());
        }
    }

    @TempDir
    Path data;

    private final Queue<String> ranOn = new ConcurrentLinkedQueue<>();

    @Test
    @Execution(CONCURRENT)
    void aReadRunsOnOneReplicaAlsoAFollowerAndSeesEveryEarlierWrite() {
        try (DurableCluster cluster = DurableCluster.start(data, 1, 3, Witness::new);
                Client writer = cluster.client().connect()) {
            Set<String> served = new HashSet<>();
            Clusters.eventually(() -> {
                try (Client reader = cluster.client().followerReads(true).connect()) {
                    for (int i = 0; i < 5; i++) {
                        long written = writer.call(new Counters.Add("n", 1));
                        assertThat(reader.call(new Counters.Get("n"))).isEqualTo(written);
                    }
                    long position = cluster.status(cluster.leader(0)).position();
                    ranOn.clear();
                    reader.call(new Where("n"));
                    if (cluster.status(cluster.leader(0)).position() == position) {
                        assertThat(ranOn).hasSize(1);
                        served.addAll(ranOn);
                    }
                }
                return served.size() == 3;
            });
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aLeaderThatIsCutOffServesNoRead() {
        try (ProxiedCluster cluster = ProxiedCluster.start(
                        1,
                        node -> new Counters(),
                        settings -> settings.engine("raft").dataDirectory(data));
                Client client =
                        cluster.directClient().timeout(Duration.ofSeconds(2)).connect()) {
            Clusters.patiently().ignoreExceptions().until(() -> client.call(new Counters.Get("n")) == 0);
            Clusters.patiently().ignoreExceptions().until(() -> client.call(new Counters.Get("n")) == 0);

            cluster.within(0).forEach(TcpProxy::cut);

            assertThatThrownBy(() -> client.call(new Counters.Get("n"))).isInstanceOf(RookeryException.class);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aReadThatAsksForTheTimeGoesThroughTheLog() {
        try (DurableCluster cluster = DurableCluster.start(data, 1, 1, Witness::new);
                Client client = cluster.client().connect()) {
            client.call(new Where("n"));
            Instant before = Instant.now().minusMillis(1);

            assertThat(client.call(new When())).isBetween(before, Instant.now());
        }
    }

    @Test
    @Execution(CONCURRENT)
    void largeResultsAllArriveThoughTheyCannotAllBeHeld() {
        try (DurableCluster cluster = DurableCluster.start(data, 1, 1, node -> new Counters());
                Client client = cluster.client().connect()) {
            client.call(new Counters.Fill("k", "", 3 << 20));

            List<CompletableFuture<Integer>> sizes = Stream.generate(
                            () -> client.submit(new Counters.Fetch("k")).thenApply(bytes -> bytes.length))
                    .limit(40)
                    .toList();

            assertThat(sizes).allSatisfy(size -> assertThat(size.join()).isEqualTo(3 << 20));
        }
    }
}
