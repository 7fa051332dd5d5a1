package dev.rookery.benchmarks.peers;

import dev.rookery.LocalCluster;
import dev.rookery.Node;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.benchmarks.process.ParentConnection;
import dev.rookery.volery.Gateway;
import dev.rookery.volery.Volery;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A JVM that holds ZooKeeper or Volery, their clients and a {@link ZnodeLoad}; and the parent's handle on it. */
public final class EnsembleJvm {
    /** The number of partitions that stands for ZooKeeper. */
    static final int ZOOKEEPER = 0;

    private final ChildJvm child;

    private EnsembleJvm(ChildJvm child) {
        this.child = child;
    }

    /** Waits until the nodes are there. */
    static EnsembleJvm start(ChildProcessGroup children, String name, int partitions, int valueBytes)
            throws IOException, InterruptedException {
        List<String> options = new ArrayList<>(SubjectJvm.heapOptions(SubjectJvm.DEFAULT_HEAP_BYTES));
        options.addAll(partitions == ZOOKEEPER ? new PlainZooKeeper().jvmOptions() : List.of());
        EnsembleJvm jvm = new EnsembleJvm(children.start(
                name, options, EnsembleJvm.class, List.of(Integer.toString(partitions), Integer.toString(valueBytes))));
        jvm.callsPerSecond(1, Duration.ZERO, true, 0);
        return jvm;
    }

    /** See {@link ZnodeLoad#run}. */
    double callsPerSecond(int clients, Duration duration, boolean reads, int treePercent) throws InterruptedException {
        return Double.parseDouble(child.ask(clients + " " + duration + " " + reads + " " + treePercent));
    }

    /** Takes the number of partitions and the size of a value in bytes. */
    public static void main(String[] arguments) {
        CompletableFuture<ZnodeLoad> load = new CompletableFuture<>();
        ParentConnection.serve(question -> {
            if (!load.isDone()) {
                load.complete(new ZnodeLoad(
                        serve(Integer.parseInt(arguments[0])), ZnodeLoad.NODES, Integer.parseInt(arguments[1])));
            }
            String[] words = question.split(" ", -1);
            return Double.toString(load.join()
                    .run(
                            Integer.parseInt(words[0]),
                            Duration.parse(words[1]),
                            Boolean.parseBoolean(words[2]),
                            Integer.parseInt(words[3])));
        });
    }

    /** Returns the connect string: of ZooKeeper's leader, or of one gateway. */
    private static String serve(int partitions) throws IOException, InterruptedException {
        if (partitions == ZOOKEEPER) {
            Node leader = PlainZooKeeper.startEnsemble(ReplicaResources.REPLICAS);
            return leader.host() + ":" + leader.port();
        }
        LocalCluster cluster = LocalCluster.of(Volery::new)
                .partitions(partitions)
                .replicas(ReplicaResources.REPLICAS)
                .configure(settings -> settings.engine("raft"))
                .start();
        return Gateway.of(cluster.config()).start().connectString();
    }
}
