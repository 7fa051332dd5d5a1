package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.DurableCluster;
import dev.rookery.StateMachine;
import dev.rookery.partitioning.TwoReleases.Add;
import dev.rookery.partitioning.TwoReleases.Bury;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two partitions of one replica each are both down before either gets the new build. */
class FullStopReleaseTest {
    @TempDir
    Path data;

    private Supplier<StateMachine> release = TwoReleases.First::new;

    @Test
    void aCommandThatWasProposedToAStoppedPartitionRunsThereWithTheNewBuild() {
        try (DurableCluster cluster = DurableCluster.start(data, 2, 1, node -> release.get());
                Client client = cluster.client().connect()) {
            cluster.stopCleanly("p1r0");
            CompletableFuture<Long> proposed = client.submit(new Add(List.of("0a", "1a")));
            client.call(new Add(List.of("0b")));
            cluster.stopCleanly("p0r0");

            release = () -> new TwoReleases.First(7);
            cluster.start("p1r0");
            assertThat(client.call(new Add(List.of("1b")))).isEqualTo(7);
            cluster.start("p0r0");

            assertThat(client.call(new Add(List.of("0b")))).isEqualTo(8);
            assertThat(proposed.join()).isEqualTo(14);
        }
    }

    @Test
    void aCachedCopyOfARemovedClassIsNeverDecoded() {
        ClusterConfig config = DurableCluster.settings(data, 2, 1)
                .caching(new Caching(Caching.Mode.SPECULATIVE, 16, 1024))
                .build();
        Add add = new Add(List.of("0a", "1a"));
        try (DurableCluster cluster = new DurableCluster(config, node -> release.get()).startAll();
                Client client = cluster.client().connect()) {
            add.keys().forEach(key -> client.call(new Bury(key, true)));
            assertThat(client.submit(add).handle((sum, failure) -> failure).join())
                    .as("it fails on the relics, and has them cached")
                    .isNotNull();
            add.keys().forEach(key -> client.call(new Bury(key, false)));

            release = TwoReleases.Second::new;
            cluster.stopCleanly("p0r0", "p1r0");
            cluster.startAll();

            assertThat(client.call(add)).isEqualTo(200);
        }
    }
}
