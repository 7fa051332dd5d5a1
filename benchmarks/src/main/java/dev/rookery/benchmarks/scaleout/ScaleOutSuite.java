package dev.rookery.benchmarks.scaleout;

import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.Suite;
import java.time.Duration;
import java.util.List;

/** How throughput grows with the number of partitions, when the machine's cores are not the limit. */
public final class ScaleOutSuite implements Suite {
    private static final List<Integer> PARTITIONS = List.of(1, 2, 4, 8);
    private static final List<Integer> SIMULATED_PARTITIONS = List.of(1, 2, 8, 32, 128);
    private static final RealPartitions.Plan FULL = new RealPartitions.Plan(PARTITIONS, Duration.ofSeconds(2), 4, 5);
    private static final RealPartitions.Plan QUICK = new RealPartitions.Plan(PARTITIONS, Duration.ofMillis(700), 3, 3);

    @Override
    public String name() {
        return "scale-out";
    }

    @Override
    public String description() {
        return "Throughput by the number of partitions, with commands that block for 1 ms.";
    }

    @Override
    public List<String> cases() {
        return List.of("blocking-1ms");
    }

    @Override
    public void run(Run run) throws Exception {
        Costs costs = RealPartitions.measure(run, run.quick() ? QUICK : FULL);
        SimulatedPartitions.measure(run, costs, SIMULATED_PARTITIONS, run.quick() ? 200 : 1000);
    }
}
