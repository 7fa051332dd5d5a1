package dev.rookery.benchmarks.peers.jraft;

import com.alipay.sofa.jraft.Iterator;
import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.RaftGroupService;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.core.StateMachineAdapter;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.entity.Task;
import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.option.RaftOptions;
import com.alipay.sofa.jraft.rpc.RaftRpcServerFactory;
import com.alipay.sofa.jraft.rpc.RpcContext;
import com.alipay.sofa.jraft.rpc.RpcProcessor;
import com.alipay.sofa.jraft.rpc.RpcServer;
import com.alipay.sofa.jraft.rpc.impl.BoltRpcServer;
import com.alipay.sofa.jraft.util.Endpoint;
import com.alipay.sofa.jraft.util.RpcFactoryHelper;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.peers.ReplicaMap;
import dev.rookery.internal.consensus.FreePorts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** A group of SOFAJRaft, on its RocksDB log and its Bolt transport, with a client at the leader. */
record JRaftGroup(List<ReplicaMap> replicas, BatchingClient client) implements StoreCluster {
    private static final String HOST = "127.0.0.1";
    private static final int ELECTION_TIMEOUT_MILLIS = 10_000;

    /** The first election comes after this time, or up to a second later. */
    private static final int FIRST_ELECTION_TIMEOUT_MILLIS = 500;

    static StoreCluster start(ReplicaResources site) throws IOException, InterruptedException {
        RpcFactoryHelper.rpcFactory().ensurePipeline();
        PutBatch.registerSerializer();
        List<Integer> ports = Stream.generate(FreePorts::reserve)
                .limit(ReplicaResources.REPLICAS)
                .toList();
        List<PeerId> peers = ports.stream()
                .map(port -> new PeerId(HOST, site.portForReplicas(port)))
                .toList();
        List<ReplicaMap> replicas =
                Stream.generate(ReplicaMap::new).limit(peers.size()).toList();
        List<Node> nodes = new ArrayList<>();
        for (int i = 0; i < peers.size(); i++) {
            nodes.add(startNode(peers.get(i), ports.get(i), options(peers, replicas.get(i))));
        }
        // Only the first node stands for election. No timeout then changes the leader under load.
        Node leader = nodes.get(0);
        leader.resetElectionTimeoutMs(FIRST_ELECTION_TIMEOUT_MILLIS);
        while (!leader.isLeader()) {
            Thread.sleep(10);
        }
        leader.resetElectionTimeoutMs(ELECTION_TIMEOUT_MILLIS);
        return new JRaftGroup(replicas, new BatchingClient(new Endpoint(HOST, ports.get(0)), replicas.get(0)));
    }

    @Override
    public List<StoreClient> clients() {
        return List.of(client);
    }

    @Override
    public boolean replicasAgree() {
        return ReplicaMap.agree(replicas, client.acknowledged());
    }

    private static NodeOptions options(List<PeerId> peers, ReplicaMap map) throws IOException {
        Path home = Files.createTempDirectory("jraft-");
        NodeOptions options = new NodeOptions();
        options.setFsm(new MapStateMachine(map));
        options.setInitialConf(new Configuration(peers));
        options.setLogUri(home.resolve("log").toString());
        options.setRaftMetaUri(home.resolve("meta").toString());
        options.setElectionTimeoutMs(ELECTION_TIMEOUT_MILLIS);
        options.setDisableCli(true);
        RaftOptions raft = options.getRaftOptions();
        raft.setSync(true);
        raft.setReplicatorPipeline(true);
        raft.setApplyBatch(256);
        raft.setMaxAppendBufferSize(1 << 20);
        raft.setDisruptorBufferSize(1 << 16);
        raft.setOpenStatistics(false);
        return options;
    }

    private static Node startNode(PeerId self, int port, NodeOptions options) {
        // SOFAJRaft's own factory would listen on every interface.
        RpcServer server = new BoltRpcServer(new com.alipay.remoting.rpc.RpcServer(HOST, port, true));
        RaftRpcServerFactory.addRaftRequestProcessors(server);
        RaftGroupService group = new RaftGroupService("bench", self, options, server);
        server.registerProcessor(new BatchProcessor(group));
        return group.start();
    }

    /** Proposes each batch as one entry, on the thread that read it. */
    private record BatchProcessor(RaftGroupService group) implements RpcProcessor<PutBatch> {
        @Override
        public void handleRequest(RpcContext call, PutBatch batch) {
            group.getRaftNode()
                    .apply(new Task(
                            ByteBuffer.wrap(batch.bytes()),
                            status -> call.sendResponse(new PutBatch.Reply(status.isOk() ? "" : status.toString()))));
        }

        @Override
        public String interest() {
            return PutBatch.class.getName();
        }

        @Override
        public Executor executor() {
            return Runnable::run;
        }
    }

    private static final class MapStateMachine extends StateMachineAdapter {
        private final ReplicaMap map;

        MapStateMachine(ReplicaMap map) {
            this.map = map;
        }

        @Override
        public void onApply(Iterator entries) {
            while (entries.hasNext()) {
                PutBatch.apply(entries.getData().duplicate(), map);
                if (entries.done() != null) {
                    entries.done().run(Status.OK());
                }
                entries.next();
            }
        }
    }
}
