package dev.rookery.benchmarks.peers;

import dev.rookery.ClusterStatus;
import dev.rookery.NodeStatus;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.schedulers.Work;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Rookery on {@code raft}, with writes that compute for so long that the default scheduler gives them to its workers.
 */
public final class CostlyPutsSubject implements StoreSubject {
    static final String LEADER_NANOS = "leader-nanos";
    static final String FOLLOWERS_NANOS = "followers-nanos";

    /** Executions, of which a command has one in each replica. */
    static final String EXECUTIONS = "executions";

    static final String ON_WORKERS = "on-workers";

    private static final double COST_MICROS = 10;
    private static final int MIN_PROCESSORS = 8;

    @Override
    public String name() {
        return "rookery-raft";
    }

    /** With few cores the sequencer would also do the socket I/O, which it does not where it could be the limit. */
    @Override
    public List<String> jvmOptions() {
        return List.of("-XX:ActiveProcessorCount="
                + Math.max(MIN_PROCESSORS, Runtime.getRuntime().availableProcessors()));
    }

    @Override
    public StoreCluster start(ReplicaResources site) throws IOException, InterruptedException {
        long rounds = Work.calibrate().roundsFor(COST_MICROS);
        LongAdder executions = new LongAdder();
        LongAdder onWorkers = new LongAdder();
        Runnable work = () -> {
            Work.compute(rounds);
            executions.increment();
            if (Thread.currentThread().getName().contains("-worker")) {
                onWorkers.increment();
            }
        };
        RookeryCluster cluster = RookeryCluster.start(site, "raft", () -> new PutService(work));
        return new Running(cluster, leaderOf(cluster), executions, onWorkers);
    }

    private static String leaderOf(RookeryCluster cluster) {
        return ClusterStatus.fetch(cluster.config()).nodes().stream()
                .filter(NodeStatus::leader)
                .findFirst()
                .orElseThrow(() -> new BenchmarkFailedException("The cluster has no leader."))
                .name();
    }

    /** The processor time of the thread that sequences the node's log. Netty adds numbers to its name. */
    private static long sequencerNanos(String node) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Stream.of(threads.getThreadInfo(threads.getAllThreadIds()))
                .filter(thread -> thread != null && thread.getThreadName().matches("rookery-" + node + "(-\\d+)*"))
                .mapToLong(thread -> threads.getThreadCpuTime(thread.getThreadId()))
                .findFirst()
                .orElseThrow(() -> new BenchmarkFailedException("There is no thread rookery-" + node + "."));
    }

    private record Running(RookeryCluster cluster, String leader, LongAdder executions, LongAdder onWorkers)
            implements StoreCluster {
        @Override
        public List<StoreClient> clients() {
            return cluster.clients();
        }

        @Override
        public boolean replicasAgree() {
            return cluster.replicasAgree();
        }

        @Override
        public Map<String, Long> counters() {
            if (!leaderOf(cluster).equals(leader)) {
                throw new BenchmarkFailedException("The leader has changed.");
            }
            long followers = cluster.config().nodes().stream()
                    .filter(node -> !node.name().equals(leader))
                    .mapToLong(node -> sequencerNanos(node.name()))
                    .sum();
            return Map.of(
                    LEADER_NANOS, sequencerNanos(leader),
                    FOLLOWERS_NANOS, followers,
                    EXECUTIONS, executions.sum(),
                    ON_WORKERS, onWorkers.sum());
        }
    }
}
