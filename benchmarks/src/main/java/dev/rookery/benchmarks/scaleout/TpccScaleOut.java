package dev.rookery.benchmarks.scaleout;

import dev.rookery.LocalCluster;
import dev.rookery.apps.tpcc.Layout;
import dev.rookery.apps.tpcc.Scale;
import dev.rookery.apps.tpcc.Tpcc;
import dev.rookery.apps.tpcc.TpccWorkload;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.WorkloadDriver;
import dev.rookery.benchmarks.load.WorkloadLoad;
import java.util.ArrayList;
import java.util.List;

/** The workload derived from TPC-C, with a warehouse on each partition. It is scaled down, and no audited result. */
final class TpccScaleOut {
    private static final int REPLICAS = 3;
    private static final int TERMINALS_EACH = 10;

    private TpccScaleOut() {}

    static void compare(CaseRun run, RealPartitions.Plan plan) throws Exception {
        List<LocalCluster> clusters = new ArrayList<>();
        List<WorkloadDriver> drivers = new ArrayList<>();
        try {
            Comparison comparison = new Comparison(run, "commands/s");
            for (int partitions : plan.partitions()) {
                run.progress("starting " + RealPartitions.label(partitions));
                // The replicas outnumber the cores, so more workers would only take turns.
                LocalCluster cluster = LocalCluster.of(() -> new Tpcc(Layout.BY_WAREHOUSE))
                        .partitions(partitions)
                        .replicas(REPLICAS)
                        .configure(settings -> settings.workers(1))
                        .start();
                clusters.add(cluster);
                WorkloadDriver driver = new WorkloadDriver(
                        cluster.config(),
                        Layout.BY_WAREHOUSE,
                        new TpccWorkload(new Scale(partitions, 10, 100, 2000), TERMINALS_EACH * partitions));
                drivers.add(driver);
                driver.setUpAtOnce();
                comparison.add(RealPartitions.label(partitions), () -> {
                    try (WorkloadLoad load = driver.start()) {
                        return load.lap(plan.turn()).commandsPerSecond();
                    }
                });
            }
            RealPartitions.reportSpeedUps(run, plan, comparison.measure(plan.warmUpRounds(), plan.rounds()));
            for (WorkloadDriver driver : drivers) {
                driver.requireInvariant();
                driver.requireEqualDigests();
            }
        } finally {
            drivers.forEach(WorkloadDriver::close);
            clusters.forEach(LocalCluster::close);
        }
    }
}
