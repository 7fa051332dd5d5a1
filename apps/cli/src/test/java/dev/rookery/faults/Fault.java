package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Clusters;
import dev.rookery.Node;
import dev.rookery.Proxy;
import dev.rookery.internal.netty.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What can befall a cluster. Each ends with all nodes started and all links whole. */
enum Fault {
    KILL_LEADER(Kind.CRASH, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            killAndRestart(trial, List.of(trial.leader()));
        }
    },
    KILL_FOLLOWER(Kind.CRASH, 1) {
        @Override
        void strike(Trial trial) throws Exception {
            killAndRestart(trial, List.of(trial.follower()));
        }
    },
    KILL_BOTH_LEADERS(Kind.CRASH, 1) {
        @Override
        void strike(Trial trial) throws Exception {
            killAndRestart(trial, List.of(trial.cluster.leader(0), trial.cluster.leader(1)));
        }
    },
    PAUSE_LEADER(Kind.CRASH, 6) {
        @Override
        void strike(Trial trial) throws Exception {
            pause(trial, trial.leader());
        }
    },
    PAUSE_FOLLOWER(Kind.CRASH, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            pause(trial, trial.follower());
        }
    },
    ISOLATE_LEADER(Kind.LINKS, 8) {
        @Override
        void strike(Trial trial) throws Exception {
            isolate(trial, trial.leader());
        }
    },
    ISOLATE_FOLLOWER(Kind.LINKS, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            isolate(trial, trial.follower());
        }
    },
    SEPARATE_PARTITIONS(Kind.LINKS, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            trial.cluster.links.spoil(Links.Route::crossesPartitions, anyBreak(trial));
            trial.linger();
            trial.cluster.links.heal();
        }
    },
    /** So some links work one way only, and there may be no majority. */
    BREAK_HALF_THE_LINKS(Kind.LINKS, 6) {
        @Override
        void strike(Trial trial) throws Exception {
            int salt = trial.random.nextInt();
            trial.cluster.links.spoil(
                    route -> new SplittableRandom(route.toString().hashCode() + salt).nextBoolean(), anyBreak(trial));
            trial.linger();
            trial.cluster.links.heal();
        }
    },
    KILL_ORACLE_LEADER(Kind.ORACLE, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            killAndRestart(trial, List.of(trial.cluster.leader(Node.ORACLE)));
        }
    },
    /** It wakes up believing that it leads, perhaps with a step in hand. */
    PAUSE_ORACLE_LEADER(Kind.ORACLE, 4) {
        @Override
        void strike(Trial trial) throws Exception {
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
        void strike(Trial trial) throws Exception {
            killAndRestart(trial, trial.cluster.names(Node.ORACLE));
        }
    },
    KILL_PARTITION(Kind.DISK, 1) {
        @Override
        void strike(Trial trial) throws Exception {
            restart(trial, trial.cluster.names(trial.partition()));
        }
    },
    KILL_EVERYONE(Kind.DISK, 1) {
        @Override
        void strike(Trial trial) throws Exception {
            restart(trial, trial.cluster.names());
        }
    },
    KILL_WHILE_WRITING_A_SNAPSHOT(Kind.DISK, 2) {
        @Override
        void strike(Trial trial) throws Exception {
            killInSnapshot(trial, trial.anyNode());
        }
    },
    KILL_WHILE_RECEIVING_A_SNAPSHOT(Kind.DISK, 2) {
        @Override
        void strike(Trial trial) throws Exception {
            String node = trial.follower();
            leaveBehind(trial, node);
            trial.cluster.start(node);
            killInSnapshot(trial, node);
        }
    },
    KILL_LEADER_WHILE_GIVING_A_SNAPSHOT(Kind.DISK, 1) {
        @Override
        void strike(Trial trial) throws Exception {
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
        void strike(Trial trial) throws Exception {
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
        void strike(Trial trial) throws Exception {
            Cluster cluster = trial.cluster;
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
        void strike(Trial trial) {
            trial.cluster.member("transfer", "--to", trial.follower());
        }
    },
    /** The node must refuse to start. Then it gets the cure that it names. */
    FLIP_A_BIT(Kind.MEMBERS, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            Cluster cluster = trial.cluster;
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
    WIPE_DIRECTORY(Kind.MEMBERS, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            String node = trial.anyNode();
            trial.cluster.kill(node);
            trial.cluster.files(node).wipe();
            trial.cluster.start(node);
        }
    },
    /** After the log has been compacted. The clients keep the settings that they started with. */
    REPLACE_AT_A_NEW_ADDRESS(Kind.MEMBERS, 3) {
        @Override
        void strike(Trial trial) throws Exception {
            Cluster cluster = trial.cluster;
            String node = trial.anyNode();
            leaveBehind(trial, node);
            cluster.files(node).wipe();
            Node place = Loopback.nodes(1, 1).get(0);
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

    abstract void strike(Trial trial) throws Exception;

    /** The others must serve meanwhile. */
    private static void killAndRestart(Trial trial, List<String> nodes) throws IOException {
        trial.cluster.kill(nodes);
        trial.traffic.awaitProgress();
        trial.cluster.start(nodes);
    }

    private static void restart(Trial trial, List<String> nodes) throws IOException {
        trial.cluster.kill(nodes);
        trial.cluster.start(nodes);
    }

    private static void pause(Trial trial, String node) throws Exception {
        try (AutoCloseable reads = trial.traffic.readAt(node)) {
            trial.cluster.pause(node);
            trial.traffic.awaitProgress();
            trial.linger();
            trial.cluster.resume(node);
            trial.cluster.awaitReady();
        }
    }

    /** From all other nodes, but not from the clients. */
    private static void isolate(Trial trial, String node) throws Exception {
        try (AutoCloseable reads = trial.traffic.readAt(node)) {
            trial.cluster.links.spoil(
                    route -> route.touches(node), trial.random.nextBoolean() ? Proxy::cut : Proxy::stall);
            trial.traffic.awaitProgress();
            trial.linger();
            trial.cluster.links.heal();
        }
    }

    private static Consumer<Proxy> anyBreak(Trial trial) {
        return trial.anyOf(List.<Consumer<Proxy>>of(Proxy::cut, Proxy::stall, Proxy::loseReplies));
    }

    private static void killInSnapshot(Trial trial, String node) throws Exception {
        NodeFiles files = trial.cluster.files(node);
        NodeFiles.Step step = trial.anyOf(List.of(NodeFiles.Step.values()));
        files.await(step, () -> trial.cluster.kill(node));
        List<Path> partials = files.partials();
        trial.note("at " + step + (partials.isEmpty() ? "" : ", which left a partial file"));
        trial.cluster.start(node);
        trial.cluster.awaitReady();
        assertThat(partials).noneMatch(Files::exists);
    }

    private static void leaveBehind(Trial trial, String node) {
        trial.cluster.kill(node);
        trial.traffic.awaitProgress();
        trial.cluster.awaitCompactionPast(node, () -> trial.traffic.pad(trial.partition(), 64 << 10));
    }
}
