package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import java.io.IOException;
import java.util.List;

/** A {@link PutService} on one engine, with Rookery's defaults and one client. */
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
    public StoreCluster start(ReplicaResources site) throws IOException, InterruptedException {
        return RookeryCluster.start(site, engine, PutService::new);
    }
}
