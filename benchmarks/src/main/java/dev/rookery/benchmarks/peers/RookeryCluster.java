package dev.rookery.benchmarks.peers;
import java.util.function.Supplier;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.ReplicaSite;
import dev.rookery.benchmarks.load.CommandLoad;
import java.util.List;
import java.util.ArrayList;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.Health;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

import dev.rookery.Client;
import dev.rookery.Node;
import dev.rookery.Server;
import java.nio.file.Files;
import java.util.UUID;
/** Replicas of a {@link PutService} with Rookery's default settings, and one client. */
record RookeryCluster(ClusterConfig config, Client client) implements StoreCluster, StoreClient {

    static RookeryCluster start(ReplicaSite site, String engine, Supplier<PutService> service)
            throws IOException, InterruptedException {
        List<Node> nodes = LoopbackNodes.nodes(1, ReplicaSite.REPLICAS);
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
                        node.partition(), node.replica(), node.host(), node.port(), site.portForReplicas(node.enginePort())))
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
                config, Client.builder(config).maxOpenCalls(CommandLoad.MAX_OUTSTANDING).connect());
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
