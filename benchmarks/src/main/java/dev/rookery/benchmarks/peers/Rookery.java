package dev.rookery.benchmarks.peers;

import dev.rookery.LocalCluster;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.benchmarks.load.RookeryStore;
import dev.rookery.benchmarks.load.Store;
import dev.rookery.benchmarks.load.Subject;
import java.util.List;

/** The bundled key-value store with Rookery's defaults, and one client. */
public abstract class Rookery implements Subject {
    /** In memory. */
    public static final class OnBftSmart extends Rookery {
        public OnBftSmart() {
            super("bft-smart");
        }
    }

    /** On disk. */
    public static final class OnRaft extends Rookery {
        public OnRaft() {
            super("raft");
        }
    }

    private final String engine;

    private Rookery(String engine) {
        this.engine = engine;
    }

    @Override
    public String name() {
        return "rookery-" + engine;
    }

    @Override
    public List<Store> start(int replicas) {
        LocalCluster cluster = LocalCluster.of(KeyValueStore::new)
                .replicas(replicas)
                .configure(settings -> settings.engine(engine))
                .start();
        return List.of(new RookeryStore(
                cluster.clientBuilder().maxOpenCalls(PeersSuite.MAX_WINDOW).connect()));
    }
}
