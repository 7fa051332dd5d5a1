package dev.rookery.benchmarks.ycsb;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Properties;

/** Two partitions of three server processes on the hybrid scheduler, loaded by YCSB's client and then driven by it. */
final class YcsbCluster {
    static final int PARTITIONS = 2;

    /** So many more than there are threads that they cannot all have avoided a partition that is down. */
    private static final int PROOF_OPERATIONS = 200;

    /**
     * The size of a run.
     *
     * @param phase the least time before the kill, before the restart, and after the node is back
     */
    record Plan(int records, int threads, Duration phase, List<String> jvmOptions) {}

    private final ChildProcessGroup children;
    private final Plan plan;
    private final ServerCluster servers;

    private YcsbCluster(ChildProcessGroup children, Plan plan, ServerCluster servers) {
        this.children = children;
        this.plan = plan;
        this.servers = servers;
    }

    static YcsbCluster startAndLoad(ChildProcessGroup children, Plan plan) throws IOException, InterruptedException {
        YcsbCluster cluster = new YcsbCluster(
                children,
                plan,
                ServerCluster.start(children, PARTITIONS, List.of("scheduler: hybrid"), plan.jvmOptions()));
        ChildJvm client = cluster.startClient("load", "-load", List.of("common"));
        cluster.awaitMeasurements("load", client).requireLoaded(plan.records());
        return cluster;
    }

    /** Runs the workload that {@code run} names, while the leader of a partition is killed and restarted. */
    void runThroughLeaderKill(CaseRun run, int partition) throws IOException, InterruptedException {
        String workload = run.caseName();
        ChildJvm client = startClient(workload, "-t", List.of("common", workload));
        letWork(client);
        String leader = servers.killLeader(partition);
        run.progress("killed " + leader + ", the leader of partition " + partition);
        letWork(client);
        servers.restart(leader);
        run.progress(leader + " is back");
        letWork(client);
        client.tell(SteeredWorkload.STOP);

        Measurements measured = awaitMeasurements(workload, client);
        measured.requireIntact();
        servers.requireEqualDigests();
        run.progress(String.format(
                Locale.ROOT,
                "%,d verified reads, %,d updates, none failed; the digests are equal",
                measured.succeeded("VERIFY"),
                measured.succeeded("UPDATE")));
        run.report(ServerCluster.SUBJECT, measured.operationsPerSecond(), "operations/s");
        run.report("read-p99", measured.p99Millis("READ"), "ms");
        if (measured.succeeded("UPDATE") > 0) {
            run.report("update-p99", measured.p99Millis("UPDATE"), "ms");
        }
        run.report("slowest-operation", measured.slowestMillis(), "ms");
    }

    /** Waits until the client has made progress, and then for a phase. */
    private void letWork(ChildJvm client) throws InterruptedException {
        long goal = operations(client) + plan.threads() + PROOF_OPERATIONS;
        servers.await("YCSB's operations to go on", () -> operations(client) >= goal);
        Thread.sleep(plan.phase().toMillis());
    }

    private static long operations(ChildJvm client) throws InterruptedException {
        return Long.parseLong(client.ask(SteeredWorkload.COUNT));
    }

    private ChildJvm startClient(String name, String mode, List<String> propertyFiles) throws IOException {
        Properties properties = new Properties();
        for (String file : propertyFiles) {
            try (InputStream in = YcsbCluster.class.getResourceAsStream(file + ".properties")) {
                properties.load(requireNonNull(in, file));
            }
        }
        properties.setProperty("workload", SteeredWorkload.class.getName());
        properties.setProperty("operationcount", Integer.toString(Integer.MAX_VALUE));
        properties.setProperty("recordcount", Integer.toString(plan.records()));
        properties.setProperty("threadcount", Integer.toString(plan.threads()));
        properties.setProperty("exportfile", exportFile(name).toString());
        properties.setProperty(RookeryBinding.CONFIG, servers.file().toString());
        Path file = children.directory().resolve(name + ".properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
        return children.start(
                "ycsb-" + name, plan.jvmOptions(), site.ycsb.Client.class, List.of(mode, "-P", file.toString()));
    }

    private Measurements awaitMeasurements(String name, ChildJvm client) throws IOException, InterruptedException {
        int status = client.awaitExit();
        servers.requireAlive();
        if (status != 0 || !Files.exists(exportFile(name))) {
            throw new BenchmarkFailedException("YCSB ended with exit status " + status + " and no measurements.");
        }
        return new Measurements(Files.readAllLines(exportFile(name)));
    }

    private Path exportFile(String name) {
        return children.directory().resolve(name + ".measurements");
    }
}
