package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Node;
import dev.rookery.partitioning.Registers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The {@link Fault}s that kill, stop or pause a node, hand its leadership on, or move its clock. */
final class ProcessFaults {
    private ProcessFaults() {}

    static void killLeader(FaultTrial trial) throws Exception {
        killAndRestart(trial, List.of(trial.leader()));
    }

    static void killFollower(FaultTrial trial) throws Exception {
        killAndRestart(trial, List.of(trial.follower()));
    }

    static void killBothLeaders(FaultTrial trial) throws Exception {
        killAndRestart(trial, List.of(trial.cluster.leader(0), trial.cluster.leader(1)));
    }

    static void pauseLeader(FaultTrial trial) throws Exception {
        pause(trial, trial.leader());
    }

    static void pauseFollower(FaultTrial trial) throws Exception {
        pause(trial, trial.follower());
    }

    static void stopCleanly(FaultTrial trial) throws Exception {
        String node = trial.random.nextBoolean() ? trial.leader() : trial.follower();
        trial.cluster.terminate(List.of(node));
        assertThat(trial.cluster.servers.log(node)).doesNotContain("is left behind");
        trial.traffic.awaitProgress();
        trial.cluster.start(node);
    }

    /** By a year. Then the node is killed, or its clock is set right. The log's time must not follow, and must not stand still. */
    static void clockAhead(FaultTrial trial) throws Exception {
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

    static void killOracleLeader(FaultTrial trial) throws Exception {
        killAndRestart(trial, List.of(trial.cluster.leader(Node.ORACLE)));
    }

    /** It wakes up believing that it leads, perhaps with a step in hand. */
    static void pauseOracleLeader(FaultTrial trial) throws Exception {
        String node = trial.cluster.leader(Node.ORACLE);
        long epoch = trial.cluster.epoch();
        trial.cluster.pause(node);
        trial.cluster.await("another leader's steps", () -> trial.cluster.epoch() > epoch + 2);
        trial.cluster.resume(node);
    }

    /** On an engine without a disk it comes back with no memory, and learns the placement from the partitions. */
    static void killOracle(FaultTrial trial) throws Exception {
        killAndRestart(trial, trial.cluster.names(Node.ORACLE));
    }

    static void killPartition(FaultTrial trial) throws Exception {
        restart(trial, trial.cluster.names(trial.partition()));
    }

    static void killEveryone(FaultTrial trial) throws Exception {
        restart(trial, trial.cluster.names());
    }

    static void stopPartitionCleanly(FaultTrial trial) throws Exception {
        List<String> nodes = trial.cluster.names(trial.partition());
        trial.cluster.terminate(nodes);
        trial.cluster.start(nodes);
    }

    static void transferLeadership(FaultTrial trial) {
        trial.cluster.member("transfer", "--to", trial.follower());
    }

    /** The others must serve meanwhile. */
    private static void killAndRestart(FaultTrial trial, List<String> nodes) throws IOException {
        trial.cluster.kill(nodes);
        trial.traffic.awaitProgress();
        trial.cluster.start(nodes);
    }

    static void restart(FaultTrial trial, List<String> nodes) throws IOException {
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

    static void releaseOrRestart(FaultTrial trial, String node, NodeFiles.Action release) throws IOException {
        if (trial.random.nextInt(3) > 0) {
            release.run();
        } else {
            trial.note("SIGTERM");
            trial.cluster.terminate(List.of(node));
            trial.cluster.start(node);
        }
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
}
