package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.DurableCluster;
import dev.rookery.partitioning.TwoReleases.Add;
import dev.rookery.partitioning.TwoReleases.Bury;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheAfterReleaseTest {
    @Test
    void aCachedCopyOfARemovedClassIsNeverDecoded(@TempDir Path data) {
        AtomicBoolean isReleased = new AtomicBoolean();
        ClusterConfig config = DurableCluster.settings(data, 2, 1)
                .caching(new Caching(Caching.Mode.SPECULATIVE, 16, 1024))
                .build();
        Add add = new Add(List.of("0a", "1a"));
        try (DurableCluster cluster = new DurableCluster(
                                config, node -> isReleased.get() ? new TwoReleases.Second() : new TwoReleases.First())
                        .startAll();
                Client client = cluster.client().connect()) {
            add.keys().forEach(key -> client.call(new Bury(key, true)));
            assertThat(client.submit(add).handle((sum, failure) -> failure).join())
                    .as("it fails on the relics, and has them cached")
                    .isNotNull();
            add.keys().forEach(key -> client.call(new Bury(key, false)));

            isReleased.set(true);
            cluster.stopCleanly("p0r0", "p1r0");
            cluster.startAll();

            assertThat(client.call(add)).isEqualTo(200);
        }
    }
}
