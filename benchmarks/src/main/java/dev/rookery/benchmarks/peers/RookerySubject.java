package dev.rookery.benchmarks.peers;

import dev.rookery.LocalCluster;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.RookeryStoreClient;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreSubject;
import java.util.List;

/** The bundled key-value store on one engine, with Rookery's defaults and one client. */
public record RookerySubject(String engine) implements StoreSubject {
    public static final List<String> ENGINES = List.of("bft-smart", "raft");

    /** The numbers of outstanding small writes to try when searching for the peak. */
    public static final List<Integer> WINDOWS = List.of(1024, 4096, CommandLoad.MAX_OUTSTANDING);

    @Override
    public String name() {
        return "rookery-" + engine;
    }

    @Override
    public List<String> arguments() {
        return List.of(engine);
    }

    @Override
    public List<StoreClient> start(int replicas) {
        LocalCluster cluster = LocalCluster.of(KeyValueStore::new)
                .replicas(replicas)
                .configure(settings -> settings.engine(engine))
                .start();
        return List.of(new RookeryStoreClient(cluster.clientBuilder()
                .maxOpenCalls(CommandLoad.MAX_OUTSTANDING)
                .connect()));
    }
}
