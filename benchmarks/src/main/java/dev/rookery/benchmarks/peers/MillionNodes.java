package dev.rookery.benchmarks.peers;

import dev.rookery.apps.App;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.volery.Gateway;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** What a replica of Volery needs for a million nodes and a thousand sessions, on one partition of server processes. */
final class MillionNodes {
    static final String CASE = "million-nodes";

    private static final int NODES_PER_SESSION = 1000;
    private static final int VALUE_BYTES = 100;
    private static final int LOADERS = 4;
    private static final int CLOSERS = 100;

    private MillionNodes() {}

    static void measure(CaseRun run) throws Exception {
        int sessions = run.quick() ? 100 : 1000;
        ChildProcessGroup.run(children -> {
            ServerCluster cluster = ServerCluster.startOnDisk(
                    children, App.VOLERY, ReplicaResources.REPLICAS, List.of(), List.of("-Xmx1g"));
            Queue<ZooKeeper> clients = new ConcurrentLinkedQueue<>();
            try (Gateway gateway = Gateway.of(cluster.config()).start()) {
                try {
                    run.progress("creating " + sessions * NODES_PER_SESSION + " nodes");
                    inParallel(LOADERS, IntStream.range(0, sessions).<Callable<Boolean>>mapToObj(index -> () -> {
                        ZooKeeper client =
                                new ZooKeeper(gateway.connectString(), ZnodeLoad.TIMEOUT_MILLIS, event -> {});
                        clients.add(client);
                        return client.multi(directory("/service-" + index)).isEmpty();
                    }));
                    long heapBytes = Collections.max(cluster.liveHeapBytes().values());
                    // Only if every session has lived are all the ephemerals there.
                    int builtIn = 3;
                    if (clients.element().getAllChildrenNumber("/") != builtIn + sessions * NODES_PER_SESSION) {
                        throw new BenchmarkFailedException("Nodes are missing.");
                    }
                    run.report("volery", heapBytes / (double) (1 << 20), "MiB");
                } finally {
                    inParallel(CLOSERS, clients.stream().map(client -> () -> client.close(0)));
                }
            }
        });
    }

    /** A node and its children, of which one is ephemeral. */
    private static List<Op> directory(String path) {
        return IntStream.range(0, NODES_PER_SESSION)
                .mapToObj(node -> Op.create(
                        node == 0 ? path : path + "/instance-" + node,
                        new byte[VALUE_BYTES],
                        ZooDefs.Ids.OPEN_ACL_UNSAFE,
                        node == 1 ? CreateMode.EPHEMERAL : CreateMode.PERSISTENT))
                .toList();
    }

    private static void inParallel(int threads, Stream<Callable<Boolean>> tasks)
            throws InterruptedException, ExecutionException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            for (Future<Boolean> task : pool.invokeAll(tasks.toList())) {
                task.get();
            }
        } finally {
            pool.shutdownNow();
        }
    }
}
