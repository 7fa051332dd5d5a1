package dev.rookery.benchmarks.cluster;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.PartitioningOracle;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.WorkloadLoad;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.testkit.Workload;

/** A client that runs one workload against a running cluster, and checks the outcome. */
public final class WorkloadDriver implements AutoCloseable {
    private static final long POLL_MILLIS = 100;

    private final ClusterConfig config;
    private final Workload workload;
    private final Client client;
    private long seed;

    public WorkloadDriver(ClusterConfig config, PartitioningOracle oracle, Workload workload) {
        this.config = config;
        this.workload = workload;
        this.client = Client.builder(config)
                .oracle(oracle)
                .maxOpenCalls(CommandLoad.MAX_OUTSTANDING)
                .connect();
    }

    /** One command after the other, as any workload allows. */
    public void setUp() {
        workload.setUp().forEach(client::call);
    }

    /** For a workload whose set-up may take effect in any order. */
    public void setUpAtOnce() {
        client.load(workload.setUp().stream(), done -> {});
    }

    /** Each load has the next seed, from 1. */
    public WorkloadLoad start() {
        return new WorkloadLoad(workload, client, ++seed);
    }

    public void requireInvariant() {
        try {
            workload.check(client::call);
        } catch (IllegalStateException e) {
            throw new BenchmarkFailedException(String.valueOf(e.getMessage()), e);
        }
    }

    /**
     * Once all load has ended, waits until the replicas of each partition are at the same position, and compares their
     * digests.
     */
    public void requireEqualDigests() throws InterruptedException {
        long startNanos = System.nanoTime();
        while (!ServerCluster.agree(ClusterStatus.fetchWithDigests(config))) {
            if (System.nanoTime() - startNanos > ChildJvm.TIMEOUT.toNanos()) {
                throw new BenchmarkFailedException("The replicas did not reach one position.");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
