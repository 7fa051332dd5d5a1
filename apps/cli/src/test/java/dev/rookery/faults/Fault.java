package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Clusters;
import dev.rookery.CommandFailedException;
import dev.rookery.Node;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.testsupport.TcpProxy;
import dev.rookery.partitioning.Registers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The faults that can be injected into a cluster. Each ends with all nodes started and all links restored. */
enum Fault {
    KILL_LEADER(Kind.CRASH, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            killAndRestart(trial, List.of(trial.leader()));
        }
    },
    KILL_FOLLOWER(Kind.CRASH, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            killAndRestart(trial, List.of(trial.follower()));
        }
    },
    KILL_BOTH_LEADERS(Kind.CRASH, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            killAndRestart(trial, List.of(trial.cluster.leader(0), trial.cluster.leader(1)));
        }
    },
    PAUSE_LEADER(Kind.CRASH, 6) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            pause(trial, trial.leader());
        }
    },
    PAUSE_FOLLOWER(Kind.CRASH, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            pause(trial, trial.follower());
        }
    },
    STOP_CLEANLY(Kind.CRASH, 2) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.random.nextBoolean() ? trial.leader() : trial.follower();
            trial.cluster.terminate(List.of(node));
            assertThat(trial.cluster.servers.log(node)).doesNotContain("is left behind");
            trial.traffic.awaitProgress();
            trial.cluster.start(node);
        }
    },
    HANG_HANDLER_ON_LEADER(Kind.CRASH, 2) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            hangHandler(trial, trial.leader());
        }
    },
    HANG_HANDLER_ON_FOLLOWER(Kind.CRASH, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            hangHandler(trial, trial.follower());
        }
    },

    HANG_HANDLER_EVERYWHERE(Kind.CRASH, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            List<String> nodes = trial.cluster.names(trial.partition());
            Path holds = trial.cluster.newDirectory("hang");
            CompletableFuture<Void> call = hang(trial, nodes, holds);
            trial.cluster.await(
                    "a replica to name the command",
                    () -> trial.cluster.status().stream()
                            .anyMatch(node -> String.valueOf(node.problem()).contains("Hang")));
            trial.linger();
            DurableFiles.deleteTree(holds);
            call.join();
        }
    },
    /** It overflows the stack, in one partition or across both. It must fail, and the history shows that it changed nothing. */
    POISON_WRITE(Kind.CRASH, 2) {
        @Override
        void strike(FaultTrial trial) {
            poison(trial, true);
        }
    },
    POISON_READ(Kind.CRASH, 1) {
        @Override
        void strike(FaultTrial trial) {
            poison(trial, false);
        }
    },
    /** By a year. Then the node is killed, or its clock is set right. The log's time must not follow, and must not stand still. */
    CLOCK_AHEAD(Kind.CRASH, 2) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            FaultyCluster cluster = trial.cluster;
            String node = trial.random.nextInt(4) > 0 ? trial.leader() : trial.follower();
            cluster.interposer().setClockOffset(node, Duration.ofDays(365));
            trial.traffic.awaitProgress();
            cluster.awaitProblem(node, "Its clock is over");
            long millis = checkedTime(trial);
            if (trial.random.nextBoolean()) {
                killAndRestart(trial, List.of(node));
            } else {
                cluster.interposer().setClockOffset(node, Duration.ZERO);
            }
            cluster.await("the log's time to go on", () -> checkedTime(trial) > millis);
        }
    },
    ISOLATE_LEADER(Kind.LINKS, 8) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            isolate(trial, trial.leader());
        }
    },
    ISOLATE_FOLLOWER(Kind.LINKS, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            isolate(trial, trial.follower());
        }
    },
    SEPARATE_PARTITIONS(Kind.LINKS, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            trial.cluster.links.spoil(ProxiedLinks.Route::crossesPartitions, anyBreak(trial));
            trial.linger();
            trial.cluster.links.heal();
        }
    },
    /** So some links work one way only, and there may be no majority. */
    BREAK_HALF_THE_LINKS(Kind.LINKS, 6) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            int salt = trial.random.nextInt();
            trial.cluster.links.spoil(
                    route -> new SplittableRandom(route.toString().hashCode() + salt).nextBoolean(), anyBreak(trial));
            trial.linger();
            trial.cluster.links.heal();
        }
    },
    KILL_ORACLE_LEADER(Kind.ORACLE, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            killAndRestart(trial, List.of(trial.cluster.leader(Node.ORACLE)));
        }
    },
    /** It wakes up believing that it leads, perhaps with a step in hand. */
    PAUSE_ORACLE_LEADER(Kind.ORACLE, 4) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.cluster.leader(Node.ORACLE);
            long epoch = trial.cluster.epoch();
            trial.cluster.pause(node);
            trial.cluster.await("another leader's steps", () -> trial.cluster.epoch() > epoch + 2);
            trial.cluster.resume(node);
        }
    },
    /** On an engine without a disk it comes back with no memory, and learns the placement from the partitions. */
    KILL_ORACLE(Kind.ORACLE, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            killAndRestart(trial, trial.cluster.names(Node.ORACLE));
        }
    },
    KILL_PARTITION(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            restart(trial, trial.cluster.names(trial.partition()));
        }
    },
    KILL_EVERYONE(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            restart(trial, trial.cluster.names());
        }
    },
    STOP_PARTITION_CLEANLY(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            List<String> nodes = trial.cluster.names(trial.partition());
            trial.cluster.terminate(nodes);
            trial.cluster.start(nodes);
        }
    },
    /** As when a volume is not mounted. The partition must not serve, and all must work when the directories are back. */
    START_PARTITION_WITHOUT_DIRECTORIES(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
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
    },
    HANG_DISK_OF_LEADER(Kind.DISK, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.leader();
            trial.cluster.interposer().setDiskHangs(node, true);
            outlastHungDisk(trial, node);
        }
    },
    HANG_DISK_OF_FOLLOWER(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.follower();
            trial.cluster.interposer().setDiskHangs(node, true);
            outlastHungDisk(trial, node);
        }
    },
    HANG_DISK_WHILE_WRITING_A_SNAPSHOT(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.random.nextBoolean() ? trial.leader() : trial.follower();
            trial.cluster
                    .files(node)
                    .await(
                            NodeFiles.Step.BEGUN,
                            () -> trial.cluster.interposer().setDiskHangs(node, true));
            outlastHungDisk(trial, node);
        }
    },
    /** The follower must get the snapshot from the third replica, and the two must serve. */
    HANG_DISK_WHILE_GIVING_A_SNAPSHOT(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.follower();
            leaveBehind(trial, node);
            String leader = trial.leader();
            trial.cluster.start(node);
            trial.cluster
                    .files(node)
                    .await(
                            NodeFiles.Step.BEGUN,
                            () -> trial.cluster.interposer().setDiskHangs(leader, true));
            outlastHungDisk(trial, leader);
        }
    },
    KILL_WHILE_WRITING_A_SNAPSHOT(Kind.DISK, 2) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            killInSnapshot(trial, trial.anyNode());
        }
    },
    KILL_WHILE_RECEIVING_A_SNAPSHOT(Kind.DISK, 2) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.follower();
            leaveBehind(trial, node);
            trial.cluster.start(node);
            killInSnapshot(trial, node);
        }
    },
    KILL_LEADER_WHILE_GIVING_A_SNAPSHOT(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.follower();
            leaveBehind(trial, node);
            String leader = trial.leader();
            trial.cluster.start(node);
            trial.cluster.files(node).await(NodeFiles.Step.BEGUN, () -> trial.cluster.kill(leader));
            trial.traffic.awaitProgress();
            trial.cluster.start(leader);
        }
    },
    TEAR_LAST_RECORD(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.anyNode();
            for (boolean torn = false; !torn; ) {
                trial.cluster.awaitReady();
                trial.cluster.kill(node);
                torn = trial.cluster.files(node).tearLog(trial.random);
                trial.cluster.start(node);
            }
        }
    },
    /** Of the leader, or of its whole partition. A server must stop rather than acknowledge what it cannot write. */
    FILL_DISK(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            FaultyCluster cluster = trial.cluster;
            List<String> nodes =
                    trial.random.nextBoolean() ? List.of(trial.leader()) : cluster.names(trial.partition());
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
            restart(trial, nodes);
        }
    },
    TRANSFER_LEADERSHIP(Kind.DISK, 1) {
        @Override
        void strike(FaultTrial trial) {
            trial.cluster.member("transfer", "--to", trial.follower());
        }
    },
    /** The node must refuse to start. Then it gets the cure that it names. */
    FLIP_A_BIT(Kind.MEMBERS, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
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
    },
    LOSE_LOG_TAIL(Kind.MEMBERS, 2) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = stopAnyNode(trial);
            trial.cluster.files(node).loseLogTail(trial.random);
            trial.cluster.start(node);
        }
    },
    LOSE_SEGMENT(Kind.MEMBERS, 2) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = stopAnyNode(trial);
            trial.cluster.files(node).loseSegment(trial.random);
            trial.cluster.start(node);
        }
    },
    WIPE_DIRECTORY(Kind.MEMBERS, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
            String node = trial.anyNode();
            trial.cluster.kill(node);
            trial.cluster.files(node).wipe();
            trial.cluster.start(node);
        }
    },
    /** After the log has been compacted. The clients keep the settings that they started with. */
    REPLACE_AT_A_NEW_ADDRESS(Kind.MEMBERS, 3) {
        @Override
        void strike(FaultTrial trial) throws Exception {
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
    };

    /** What a fault needs of the cluster. */
    enum Kind {
        CRASH,
        /** Dynamic placement. */
        ORACLE,
        /** The founders' addresses: a member that joins is reached at one address by all, so not link by link. */
        LINKS,
        /** An engine that keeps data on disk. */
        DISK,
        /** As {@link #DISK}, and it brings in a new member. */
        MEMBERS
    }

    final Kind kind;

    /** How often it is drawn, against the others. */
    final int weight;

    Fault(Kind kind, int weight) {
        this.kind = kind;
        this.weight = weight;
    }

    abstract void strike(FaultTrial trial) throws Exception;

    boolean needsInterposer() {
        return this == CLOCK_AHEAD || name().startsWith("HANG_DISK");
    }

    /** The others must serve meanwhile. */
    private static void killAndRestart(FaultTrial trial, List<String> nodes) throws IOException {
        trial.cluster.kill(nodes);
        trial.traffic.awaitProgress();
        trial.cluster.start(nodes);
    }

    private static void restart(FaultTrial trial, List<String> nodes) throws IOException {
        trial.cluster.kill(nodes);
        trial.cluster.start(nodes);
    }

    private static void pause(FaultTrial trial, String node) throws Exception {
        try (AutoCloseable reads = trial.traffic.readAt(node)) {
            trial.cluster.pause(node);
            trial.traffic.awaitProgress();
            trial.linger();
            trial.cluster.resume(node);
            trial.cluster.awaitReady();
        }
    }

    /** From all other nodes, but not from the clients. */
    private static void isolate(FaultTrial trial, String node) throws Exception {
        try (AutoCloseable reads = trial.traffic.readAt(node)) {
            trial.cluster.links.spoil(
                    route -> route.touches(node), trial.random.nextBoolean() ? TcpProxy::cut : TcpProxy::stall);
            trial.traffic.awaitProgress();
            trial.linger();
            trial.cluster.links.heal();
        }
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
            releaseOrRestart(trial, node, () -> trial.cluster.interposer().setDiskHangs(node, false));
            trial.cluster.awaitReady();
        }
    }

    /** The others must answer that command and later ones, and the node must name it. Then the handler ends, or SIGTERM must end the node. */
    private static void hangHandler(FaultTrial trial, String node) throws Exception {
        Path holds = trial.cluster.newDirectory("hang");
        hang(trial, List.of(node), holds).join();
        trial.traffic.awaitProgress();
        trial.cluster.awaitProblem(node, "Hang");
        trial.linger();
        releaseOrRestart(trial, node, () -> DurableFiles.deleteTree(holds));
    }

    /** The handler hangs in those nodes' processes until the directory is deleted. */
    private static CompletableFuture<Void> hang(FaultTrial trial, List<String> nodes, Path holds) throws IOException {
        for (String node : nodes) {
            Files.createFile(holds.resolve(Long.toString(trial.cluster.pid(node))));
        }
        Registers.Hang hang = new Registers.Hang(
                trial.partition() + trial.anyOf(List.of("", "other")) + Registers.FIXED, holds.toString());
        return CompletableFuture.runAsync(() -> trial.traffic.call(hang), task -> new Thread(task).start());
    }

    private static void releaseOrRestart(FaultTrial trial, String node, NodeFiles.Action release) throws IOException {
        if (trial.random.nextInt(3) > 0) {
            release.run();
        } else {
            trial.note("SIGTERM");
            trial.cluster.terminate(List.of(node));
            trial.cluster.start(node);
        }
    }

    private static void poison(FaultTrial trial, boolean writes) {
        List<String> keys = trial.anyOf(List.of(List.of(trial.partition() + "a"), List.of("0a", "1a")));
        trial.note("on the keys " + keys);
        assertThatThrownBy(() -> trial.traffic.call(new Registers.Overflow(keys, writes)))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining("StackOverflowError");
    }

    /** The log's time, which must be about that of the call. */
    private static long checkedTime(FaultTrial trial) {
        long slackMillis = 10_000;
        long beforeMillis = System.currentTimeMillis();
        long millis = trial.traffic.call(new Registers.Now(trial.partition() + Registers.FIXED));
        assertThat(millis)
                .as("the log's time")
                .isBetween(beforeMillis - slackMillis, System.currentTimeMillis() + slackMillis);
        return millis;
    }

    private static Consumer<TcpProxy> anyBreak(FaultTrial trial) {
        return trial.anyOf(List.<Consumer<TcpProxy>>of(TcpProxy::cut, TcpProxy::stall, TcpProxy::loseReplies));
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
