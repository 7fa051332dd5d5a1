package dev.rookery.benchmarks.peers;

import dev.rookery.LocalCluster;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.benchmarks.load.RookeryStore;
import dev.rookery.benchmarks.load.Store;
import dev.rookery.benchmarks.load.Subject;
import java.util.List;

/** The bundled key-value store with Rookery's defaults, and one client. */
public final class RookeryOnBftSmart implements Subject {
    @Override
    public String name() {
        return "rookery-bft-smart";
    }

    @Override
    public List<Store> start(int replicas) {
        LocalCluster cluster = LocalCluster.of(KeyValueStore::new)
                .replicas(replicas)
                .configure(settings -> settings.engine("bft-smart"))
                .start();
        return List.of(new RookeryStore(
                cluster.clientBuilder().maxOpenCalls(PeersSuite.MAX_WINDOW).connect()));
    }
}
