package dev.rookery.benchmarks.scaleout;

import dev.rookery.apps.App;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import java.time.Duration;
import java.util.List;

/** How throughput grows with the number of partitions: when the machine's cores are not the limit, and on TPC-C, where they are. */
public final class ScaleOutSuite implements Suite {
    private static final List<Integer> PARTITIONS = List.of(1, 2, 4, 8);
    private static final List<Integer> SIMULATED_PARTITIONS = List.of(1, 2, 8, 32, 128);
    private static final RealPartitions.Plan FULL = new RealPartitions.Plan(PARTITIONS, Duration.ofSeconds(2), 4, 5);
    private static final RealPartitions.Plan QUICK = new RealPartitions.Plan(PARTITIONS, Duration.ofMillis(700), 3, 3);
    private static final RealPartitions.Plan TPCC = new RealPartitions.Plan(PARTITIONS, Duration.ofSeconds(2), 8, 5);
    private static final RealPartitions.Plan QUICK_TPCC =
            new RealPartitions.Plan(PARTITIONS, Duration.ofSeconds(1), 8, 3);

    @Override
    public String name() {
        return "scale-out";
    }

    @Override
    public String description() {
        return "Throughput by the number of partitions, with commands that block for 1 ms and on TPC-C.";
    }

    @Override
    public List<String> cases() {
        return List.of("blocking-1ms", App.TPCC.id());
    }

    @Override
    public void run(CaseRun run) throws Exception {
        if (run.caseName().equals(App.TPCC.id())) {
            TpccScaleOut.compare(run, run.quick() ? QUICK_TPCC : TPCC);
            return;
        }
        Costs costs = RealPartitions.measure(run, run.quick() ? QUICK : FULL);
        SimulatedPartitions.measure(run, costs, SIMULATED_PARTITIONS, run.quick() ? 200 : 1000);
    }
}
