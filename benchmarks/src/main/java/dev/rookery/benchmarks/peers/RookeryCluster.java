package dev.rookery.benchmarks.peers;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.Health;
import dev.rookery.Node;
import dev.rookery.Server;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.plugins.Engines;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Replicas of a {@link PutService} with Rookery's default settings, and one client. */
record RookeryCluster(ClusterConfig config, Client client) implements StoreCluster, StoreClient {

    static RookeryCluster start(ReplicaResources site, String engine, Supplier<PutService> service)
            throws IOException, InterruptedException {
        List<Node> nodes = LoopbackNodes.nodes(1, ReplicaResources.REPLICAS);
        ClusterConfig.Builder settings = ClusterConfig.builder()
                .name("bench-" + UUID.randomUUID())
                .engine(engine)
                .nodes(nodes);
        if (Engines.isDurable(engine)) {
            settings.dataDirectory(Files.createTempDirectory("rookery-"));
        }
        ClusterConfig config = settings.build();
        List<Node> distant = nodes.stream()
                .map(node -> new Node(
                        node.partition(),
                        node.replica(),
                        node.host(),
                        node.port(),
                        site.portForReplicas(node.enginePort())))
                .toList();
        List<Server> servers = new ArrayList<>();
        for (Node node : nodes) {
            List<Node> view = new ArrayList<>(distant);
            view.set(node.replica(), node);
            servers.add(Server.start(config.toBuilder().nodes(view).build(), node.name(), service.get()));
        }
        while (!servers.stream().allMatch(server -> server.health() == Health.READY)) {
            Thread.sleep(10);
        }
        return new RookeryCluster(
                config,
                Client.builder(config).maxOpenCalls(CommandLoad.MAX_OUTSTANDING).connect());
    }

    @Override
    public List<StoreClient> clients() {
        return List.of(this);
    }

    @Override
    public boolean replicasAgree() {
        return ClusterStatus.fetchWithDigests(config).replicasAgree();
    }

    @Override
    public CompletableFuture<?> put(String key, byte[] value) {
        return client.submit(new PutService.Put(key, value));
    }

    @Override
    public CompletableFuture<byte[]> get(String key) {
        return client.submit(new PutService.Get(key));
    }

    @Override
    public boolean takesPutsFromReplies() {
        return true;
    }
}
