package dev.rookery.benchmarks.recovery;

import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.StateOptions;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.internal.admin.StatusProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** Takes three replicas through snapshots, restarts, the deaths of leaders and the loss of a disk. */
final class RecoveryScenario {
    private static final long HEAP_BYTES = 1500L << 20;

    private static final int POLL_MILLIS = 10;

    /** A snapshot begins before its file is there, and the old one and the log are deleted after it has its name. */
    private static final int MARGIN_MILLIS = 100;

    private static final int ELECTIONS = 3;

    private final CaseRun run;
    private final Dataset data;
    private final ServerCluster cluster;
    private final List<String> nodes;

    RecoveryScenario(CaseRun run, Dataset data) {
        this.run = run;
        this.data = data;
        this.cluster = data.cluster();
        this.nodes = cluster.config().nodes().stream().map(Node::name).toList();
    }

    /** Where the replicas share a few cores, ZGC's threads take much of them. */
    static List<String> jvmOptions(StateOptions state) {
        long mebibytes = state.heapBytes().orElse(HEAP_BYTES) >> 20;
        return List.of("-Xms" + mebibytes + "m", "-Xmx" + mebibytes + "m", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20");
    }

    void run(Duration steady) throws IOException, InterruptedException {
        run.progress(String.format(Locale.ROOT, "writing %,d keys", data.keys()));
        data.fill();
        double fullRate = watchSnapshots(steady);
        rebuildEmptyReplica(fullRate / 2);
        restartOne();
        nodes.forEach(cluster::kill);
        report("restart of all three at once", data.restartSeconds(), "s");
        cluster.awaitReady();
        elect();
        cluster.requireEqualDigests();
    }

    /** Returns the throughput while no replica is writing a snapshot. */
    double watchSnapshots(Duration steady) throws InterruptedException {
        try (BackgroundWrites writes = BackgroundWrites.full(data)) {
            run.progress("warming up");
            Thread.sleep(steady.toMillis() / 3);
            run.progress("watching snapshots");
            return watchSnapshots(writes, steady);
        }
    }

    private double watchSnapshots(BackgroundWrites writes, Duration steady) throws InterruptedException {
        String leader = cluster.leader(0);
        BitSet atLeader = new BitSet();
        BitSet anywhere = new BitSet();
        int from = writes.nowMillis();
        for (int last = from; last - from < steady.toMillis(); ) {
            Thread.sleep(POLL_MILLIS);
            int now = writes.nowMillis();
            for (String node : nodes) {
                if (data.isSnapshotting(node)) {
                    anywhere.set(last - MARGIN_MILLIS, now + MARGIN_MILLIS);
                    if (node.equals(leader)) {
                        atLeader.set(last - MARGIN_MILLIS, now + MARGIN_MILLIS);
                    }
                }
            }
            last = now;
        }
        BitSet nowhere = ThroughputTimeline.span(from, writes.nowMillis());
        nowhere.andNot(anywhere);
        if (atLeader.isEmpty() || nowhere.isEmpty()) {
            throw new BenchmarkFailedException("There was no time " + (atLeader.isEmpty() ? "with" : "without")
                    + " a snapshot to compare; use a quieter machine.");
        }
        Thread.sleep(MARGIN_MILLIS);
        writes.awaitAnswer();
        ThroughputTimeline timeline = writes.timeline;
        double usualRate = timeline.perSecond(nowhere);
        report("throughput outside snapshots", usualRate, "commands/s");
        report("throughput kept, a snapshot anywhere", 100 * timeline.perSecond(anywhere) / usualRate, "%");
        report("throughput kept, a snapshot at the leader", 100 * timeline.perSecond(atLeader) / usualRate, "%");
        report("longest stall during snapshots", timeline.longestStallMillis(anywhere), "ms");
        report("longest stall outside snapshots", timeline.longestStallMillis(nowhere), "ms");
        report("time with a snapshot anywhere", anywhere.cardinality() / 1e3, "s");
        report("time outside snapshots", nowhere.cardinality() / 1e3, "s");
        return usualRate;
    }

    private void rebuildEmptyReplica(double perSecond) throws IOException, InterruptedException {
        String node = follower();
        run.progress("emptying " + node);
        cluster.kill(node);
        Files.move(data.directory(node), data.directory(node + "-lost"));
        try (BackgroundWrites writes = BackgroundWrites.at(perSecond, data)) {
            report("an empty replica catches up at half load", secondsToJoin(node), "s");
            report(
                    "throughput meanwhile",
                    writes.timeline.perSecond(ThroughputTimeline.span(0, writes.nowMillis())),
                    "commands/s");
        }
    }

    private void restartOne() throws IOException, InterruptedException {
        String node = follower();
        run.progress("waiting until " + node + " has its longest log");
        try (BackgroundWrites writes = BackgroundWrites.full(data)) {
            data.awaitSnapshotting(node, false);
            data.awaitSnapshotting(node, true);
            cluster.kill(node);
        }
        report("restart of one replica, longest log", secondsToJoin(node), "s");
    }

    private void elect() throws IOException, InterruptedException {
        double[] seconds = new double[ELECTIONS];
        for (int i = 0; i < ELECTIONS; i++) {
            String killed;
            try (BackgroundWrites writes = BackgroundWrites.full(data)) {
                Thread.sleep(2000);
                killed = cluster.leader(0);
                int from = writes.nowMillis();
                cluster.kill(killed);
                cluster.leader(0);
                BitSet election = ThroughputTimeline.span(from, writes.nowMillis());
                writes.awaitAnswer();
                seconds[i] = writes.timeline.longestStallMillis(election) / 1e3;
                run.progress(String.format(Locale.ROOT, "without %s, no answer for %.2f s", killed, seconds[i]));
            }
            secondsToJoin(killed);
        }
        report("new leader, median", Comparison.median(seconds), "s");
        report("new leader, slowest", Arrays.stream(seconds).max().orElseThrow(), "s");
    }

    /**
     * Starts a killed node. The node has joined when it is ready and has reached the position that the others had at
     * the previous poll.
     */
    private double secondsToJoin(String node) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        cluster.launch(node);
        AtomicLong goal = new AtomicLong(Long.MAX_VALUE);
        cluster.await(node + " to catch up", () -> {
            List<NodeStatus> all = StatusProbe.ask(cluster.config(), false);
            long before = goal.getAndSet(
                    all.stream().mapToLong(NodeStatus::position).max().orElseThrow());
            return all.stream().anyMatch(one -> one.name().equals(node) && one.ready() && one.position() >= before);
        });
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private String follower() throws InterruptedException {
        return nodes.get((nodes.indexOf(cluster.leader(0)) + 1) % nodes.size());
    }

    private void report(String subject, double value, String unit) {
        run.report(subject, value, unit);
        run.progress(String.format(Locale.ROOT, "%s: %,.1f %s", subject, value, unit));
    }
}
