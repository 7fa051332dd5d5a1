package dev.rookery.benchmarks.peers;

import dev.rookery.Node;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.metrics.impl.NullMetricsProvider;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ServerMetrics;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.jspecify.annotations.Nullable;

/** An ensemble of ZooKeeper with a node for each key. It is written through its leader. */
public final class PlainZooKeeper implements StoreSubject {
    /** A session's requests are written and read one at a time, so a single one may not keep the servers busy. */
    private static final int CLIENTS = 16;

    private static final int ANY_CONNECTIONS = 0;
    private static final int TICK_MILLIS = 2000;
    private static final int TIMEOUT_TICKS = 20;
    private static final int FAST_LEADER_ELECTION = 3;
    private static final int ANY_VERSION = -1;

    @Override
    public String name() {
        return "zookeeper";
    }

    /**
     * ZooKeeper takes these settings only as system properties. It fsyncs its log before it acknowledges, which is its
     * default.
     */
    @Override
    public List<String> jvmOptions() {
        return List.of(
                "-Dzookeeper.admin.enableServer=false",
                "-Dzookeeper.globalOutstandingLimit=" + 4 * CommandLoad.MAX_OUTSTANDING,
                "-Dzookeeper.snapCount=1000000",
                "-Dzookeeper.digest.enabled=false",
                "-Dzookeeper.skipACL=yes",
                "-Dzookeeper.learner.asyncSending=true",
                "-Dzookeeper.nio.numWorkerThreads=0",
                "-Dzookeeper.commitProcessor.numWorkerThreads=0",
                "-Dzookeeper.commitProcessor.maxCommitBatchSize=1000");
    }

    @Override
    public StoreCluster start(ReplicaResources site) throws IOException, InterruptedException {
        List<StoreClient> clients = connect(startEnsemble(ReplicaResources.REPLICAS));
        return () -> clients;
    }

    /** Returns the leader. */
    static Node startEnsemble(int replicas) throws IOException, InterruptedException {
        ServerMetrics.metricsProviderInitialized(new NullMetricsProvider());
        // The second half is for elections.
        List<Node> addresses = LoopbackNodes.nodes(2, replicas);
        List<QuorumPeer> servers = new ArrayList<>();
        for (int id = 0; id < replicas; id++) {
            servers.add(startServer(id, addresses));
        }
        while (true) {
            for (int id = 0; id < replicas; id++) {
                QuorumPeer server = servers.get(id);
                if (server.getPeerState() == QuorumPeer.ServerState.LEADING
                        && server.getZabState() == QuorumPeer.ZabState.BROADCAST) {
                    return addresses.get(id);
                }
            }
            Thread.sleep(10);
        }
    }

    private static QuorumPeer startServer(int id, List<Node> addresses) throws IOException {
        int replicas = addresses.size() / 2;
        Map<Long, QuorumServer> ensemble = new HashMap<>();
        for (int other = 0; other < replicas; other++) {
            Node node = addresses.get(other);
            ensemble.put(
                    (long) other,
                    new QuorumServer(
                            other,
                            new InetSocketAddress(node.host(), node.enginePort()),
                            new InetSocketAddress(
                                    node.host(), addresses.get(replicas + other).port()),
                            new InetSocketAddress(node.host(), node.port())));
        }
        Node self = addresses.get(id);
        File directory = Files.createTempDirectory("zookeeper-").toFile();
        QuorumPeer server = new QuorumPeer(
                ensemble,
                directory,
                directory,
                FAST_LEADER_ELECTION,
                id,
                TICK_MILLIS,
                TIMEOUT_TICKS,
                TIMEOUT_TICKS,
                TIMEOUT_TICKS,
                ServerCnxnFactory.createFactory(new InetSocketAddress(self.host(), self.port()), ANY_CONNECTIONS));
        server.initialize();
        server.start();
        return server;
    }

    private static List<StoreClient> connect(Node leader) throws IOException, InterruptedException {
        List<StoreClient> clients = new ArrayList<>();
        CountDownLatch connected = new CountDownLatch(CLIENTS);
        for (int i = 0; i < CLIENTS; i++) {
            clients.add(new Session(
                    new ZooKeeper(leader.host() + ":" + leader.port(), TIMEOUT_TICKS * TICK_MILLIS, event -> {
                        if (event.getState() == KeeperState.SyncConnected) {
                            connected.countDown();
                        }
                    })));
        }
        connected.await();
        return clients;
    }

    private record Session(ZooKeeper client) implements StoreClient {
        @Override
        public CompletableFuture<?> put(String key, byte[] value) {
            CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
            set("/" + key, value, done);
            return done;
        }

        @Override
        public CompletableFuture<byte[]> get(String key) {
            CompletableFuture<byte[]> value = new CompletableFuture<>();
            client.getData(
                    "/" + key,
                    false,
                    (code, path, context, data, stat) -> value.complete(data == null ? new byte[0] : data),
                    null);
            return value;
        }

        private void set(String node, byte[] value, CompletableFuture<@Nullable Void> done) {
            client.setData(
                    node,
                    value,
                    ANY_VERSION,
                    (code, path, context, stat) -> end(code, done, Code.NONODE, () -> create(node, value, done)),
                    null);
        }

        private void create(String node, byte[] value, CompletableFuture<@Nullable Void> done) {
            client.create(
                    node,
                    value,
                    ZooDefs.Ids.OPEN_ACL_UNSAFE,
                    CreateMode.PERSISTENT,
                    (code, path, context, name) -> end(code, done, Code.NODEEXISTS, () -> set(node, value, done)),
                    null);
        }

        private static void end(int code, CompletableFuture<@Nullable Void> done, Code recoverable, Runnable recovery) {
            if (code == Code.OK.intValue()) {
                done.complete(null);
            } else if (code == recoverable.intValue()) {
                recovery.run();
            } else {
                done.completeExceptionally(KeeperException.create(Code.get(code)));
            }
        }
    }
}
