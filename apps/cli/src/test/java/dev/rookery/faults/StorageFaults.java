package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Clusters;
import dev.rookery.Node;
import dev.rookery.internal.netty.LoopbackNodes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The {@link Fault}s of a node's disk and data directory, and those that strike during a snapshot. */
final class StorageFaults {
    private StorageFaults() {}

    /** As when a volume is not mounted. The partition must not serve, and all must work when the directories are back. */
    static void startPartitionWithoutDirectories(FaultTrial trial) throws Exception {
        FaultyCluster cluster = trial.cluster;
        List<String> nodes = cluster.names(trial.partition());
        Path aside = cluster.newDirectory("aside");
        cluster.kill(nodes);
        for (String node : nodes) {
            Files.move(cluster.files(node).root(), aside.resolve(node));
        }
        cluster.start(nodes);
        for (String node : nodes) {
            cluster.awaitProblem(node, "has started without its data");
        }
        trial.traffic.rush();
        trial.linger();
        assertThat(nodes).noneMatch(node -> cluster.status(node).ready());
        cluster.kill(nodes);
        for (String node : nodes) {
            cluster.files(node).wipe();
            Files.move(aside.resolve(node), cluster.files(node).root());
        }
        cluster.start(nodes);
    }

    static void hangDiskOfLeader(FaultTrial trial) throws Exception {
        String node = trial.leader();
        trial.cluster.interposer().setDiskHangs(node, true);
        outlastHungDisk(trial, node);
    }

    static void hangDiskOfFollower(FaultTrial trial) throws Exception {
        String node = trial.follower();
        trial.cluster.interposer().setDiskHangs(node, true);
        outlastHungDisk(trial, node);
    }

    static void hangDiskWhileWritingASnapshot(FaultTrial trial) throws Exception {
        String node = trial.random.nextBoolean() ? trial.leader() : trial.follower();
        trial.cluster
                .files(node)
                .await(NodeFiles.Step.BEGUN, () -> trial.cluster.interposer().setDiskHangs(node, true));
        outlastHungDisk(trial, node);
    }

    /** The follower must get the snapshot from the third replica, and the two must serve. */
    static void hangDiskWhileGivingASnapshot(FaultTrial trial) throws Exception {
        String node = trial.follower();
        leaveBehind(trial, node);
        String leader = trial.leader();
        trial.cluster.start(node);
        trial.cluster
                .files(node)
                .await(NodeFiles.Step.BEGUN, () -> trial.cluster.interposer().setDiskHangs(leader, true));
        outlastHungDisk(trial, leader);
    }

    static void killWhileWritingASnapshot(FaultTrial trial) throws Exception {
        killInSnapshot(trial, trial.anyNode());
    }

    static void killWhileReceivingASnapshot(FaultTrial trial) throws Exception {
        String node = trial.follower();
        leaveBehind(trial, node);
        trial.cluster.start(node);
        killInSnapshot(trial, node);
    }

    static void killLeaderWhileGivingASnapshot(FaultTrial trial) throws Exception {
        String node = trial.follower();
        leaveBehind(trial, node);
        String leader = trial.leader();
        trial.cluster.start(node);
        trial.cluster.files(node).await(NodeFiles.Step.BEGUN, () -> trial.cluster.kill(leader));
        trial.traffic.awaitProgress();
        trial.cluster.start(leader);
    }

    static void tearLastRecord(FaultTrial trial) throws Exception {
        String node = trial.anyNode();
        for (boolean torn = false; !torn; ) {
            trial.cluster.awaitReady();
            trial.cluster.kill(node);
            torn = trial.cluster.files(node).tearLog(trial.random);
            trial.cluster.start(node);
        }
    }

    /** Of the leader, or of its whole partition. A server must stop rather than acknowledge what it cannot write. */
    static void fillDisk(FaultTrial trial) throws Exception {
        FaultyCluster cluster = trial.cluster;
        List<String> nodes = trial.random.nextBoolean() ? List.of(trial.leader()) : cluster.names(trial.partition());
        int room = trial.random.nextBoolean() ? 0 : trial.random.nextInt(8 << 10);
        for (String node : nodes) {
            cluster.limitFiles(node, room);
        }
        // The last of a partition may have nothing to write.
        Clusters.eventually(() -> nodes.stream().filter(cluster::isAlive).count() <= nodes.size() / 2);
        for (String node : nodes) {
            if (cluster.isAlive(node)) {
                cluster.kill(node);
            } else {
                assertThat(cluster.awaitExit(node, 1))
                        .contains(cluster.files(node).root().toString(), "File too large", "make room");
            }
        }
        cluster.start(nodes);
        cluster.awaitReady();
        trial.traffic.awaitProgress();
        ProcessFaults.restart(trial, nodes);
    }

    /** The node must refuse to start. Then it gets the cure that it names. */
    static void flipABit(FaultTrial trial) throws Exception {
        FaultyCluster cluster = trial.cluster;
        String node = trial.anyNode();
        NodeFiles files = cluster.files(node);
        cluster.await("a snapshot", () -> files.snapshotPosition() > 0);
        cluster.kill(node);
        Path damaged = files.flipBit(trial.random);
        cluster.start(node);
        assertThat(cluster.awaitExit(node, 1)).contains(damaged + " is damaged", "move " + files.root() + " away");
        files.wipe();
        cluster.start(node);
    }

    static void loseLogTail(FaultTrial trial) throws Exception {
        String node = stopAnyNode(trial);
        trial.cluster.files(node).loseLogTail(trial.random);
        trial.cluster.start(node);
    }

    static void loseSegment(FaultTrial trial) throws Exception {
        String node = stopAnyNode(trial);
        trial.cluster.files(node).loseSegment(trial.random);
        trial.cluster.start(node);
    }

    static void wipeDirectory(FaultTrial trial) throws Exception {
        String node = trial.anyNode();
        trial.cluster.kill(node);
        trial.cluster.files(node).wipe();
        trial.cluster.start(node);
    }

    /** After the log has been compacted. The clients keep the settings that they started with. */
    static void replaceAtANewAddress(FaultTrial trial) throws Exception {
        FaultyCluster cluster = trial.cluster;
        String node = trial.anyNode();
        leaveBehind(trial, node);
        cluster.files(node).wipe();
        Node place = LoopbackNodes.nodes(1, 1).get(0);
        CompletableFuture<List<String>> replaced = CompletableFuture.supplyAsync(
                () -> cluster.member("replace", node, "--port", place.port(), "--engine-port", place.enginePort()),
                task -> new Thread(task).start());
        cluster.await(
                "the new address",
                () -> replaced.isDone() || cluster.config().node(node).port() == place.port());
        cluster.start(node);
        assertThat(replaced.join()).hasSize(3).anyMatch(line -> line.contains("port: " + place.port()));
    }

    private static String stopAnyNode(FaultTrial trial) {
        String node = trial.anyNode();
        if (trial.random.nextBoolean()) {
            trial.cluster.kill(node);
        } else {
            trial.cluster.terminate(List.of(node));
        }
        return node;
    }

    /** The others must serve, and the node must say what is wrong. Then its disk comes back, or SIGTERM must end it. */
    private static void outlastHungDisk(FaultTrial trial, String node) throws Exception {
        try (AutoCloseable reads = trial.traffic.readAt(node)) {
            trial.traffic.awaitProgress();
            trial.cluster.awaitProblem(node, "Its disk has not answered");
            assertThat(trial.cluster.status(node).ready()).isFalse();
            trial.linger();
            trial.traffic.awaitProgress();
            ProcessFaults.releaseOrRestart(
                    trial, node, () -> trial.cluster.interposer().setDiskHangs(node, false));
            trial.cluster.awaitReady();
        }
    }

    private static void killInSnapshot(FaultTrial trial, String node) throws Exception {
        NodeFiles files = trial.cluster.files(node);
        NodeFiles.Step step = trial.anyOf(List.of(NodeFiles.Step.values()));
        files.await(step, () -> trial.cluster.kill(node));
        List<Path> partials = files.partials();
        trial.note("at " + step + (partials.isEmpty() ? "" : ", which left a partial file"));
        trial.cluster.start(node);
        trial.cluster.awaitReady();
        assertThat(partials).noneMatch(Files::exists);
    }

    private static void leaveBehind(FaultTrial trial, String node) {
        trial.cluster.kill(node);
        trial.traffic.awaitProgress();
        trial.cluster.awaitCompactionPast(node, () -> trial.traffic.pad(trial.partition(), 64 << 10));
    }
}
