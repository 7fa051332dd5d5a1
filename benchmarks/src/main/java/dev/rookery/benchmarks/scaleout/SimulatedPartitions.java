package dev.rookery.benchmarks.scaleout;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.internal.simulator.Scenario;
import dev.rookery.internal.simulator.SimulationRun;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.testkit.Simulation;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Throughput in the simulator's time, where every replica has a machine of its own and nothing fails. */
final class SimulatedPartitions {
    private static final List<Integer> MULTI_PARTITION_PERCENTS = List.of(0, 1, 5, 10);
    private static final int KEYS = 1000;
    private static final int USERS_PER_PARTITION = 32;
    private static final int CAPACITY = 16_384;

    private SimulatedPartitions() {}

    /** The first of the sizes is what the speed-ups compare with. */
    static void measure(CaseRun run, Costs costs, List<Integer> sizes, int commandsPerPartition) {
        Scenario.Pace pace = paceOf(costs);
        double base = rate(pace, sizes.get(0), 0, commandsPerPartition);
        run.report("simulated " + sizes.get(0) + " partition", base, "commands/s");
        for (int percent : MULTI_PARTITION_PERCENTS) {
            for (int partitions : sizes.subList(1, sizes.size())) {
                run.report(
                        "simulated speed-up at " + partitions + ", " + percent + "% over 2",
                        rate(pace, partitions, percent, commandsPerPartition) / base,
                        "x");
            }
        }
    }

    /**
     * A single-partition command takes two hops and a decision. A second partition adds three hops and two decisions.
     * Where the two measurements disagree, a decision gets the higher cost.
     */
    private static Scenario.Pace paceOf(Costs costs) {
        double alone = Math.max(4, costs.singlePartitionMicros() - costs.workerMicros());
        double hop = alone / 4;
        double decision =
                Math.max(alone / 2, (costs.twoPartitionMicros() - costs.singlePartitionMicros() - 3 * hop) / 2);
        return new Scenario.Pace((int) hop, (int) decision, (int) costs.workerMicros(), 64 << 10);
    }

    private static double rate(Scenario.Pace pace, int partitions, int percent, int commandsPerPartition) {
        ClusterConfig config = ClusterConfig.builder()
                .engine("bft-smart")
                // A command takes simulated time only on a worker.
                .scheduler(SchedulerKind.LATE)
                .workers(1)
                .nodes(Scenario.nodes(partitions, 1))
                .build();
        Users users = new Users(partitions, percent);
        Scenario scenario = new Scenario(
                1, config, pace, CAPACITY, partitions, users.users(), commandsPerPartition * partitions, 0);
        Simulation.Report report = SimulationRun.run(scenario, () -> new SleepingService(Duration.ZERO), users);
        return 1e9 * report.results() / report.duration().toNanos();
    }

    /** Each has a home partition. A command with two keys has the second on any other. */
    private record Users(int partitions, int sharedPercent) implements Workload {
        @Override
        public List<Command<?>> setUp() {
            return List.of();
        }

        @Override
        public int users() {
            return USERS_PER_PARTITION * partitions;
        }

        @Override
        public User user(int index, long seed) {
            RandomGenerator random = new SplittableRandom(seed * users() + index);
            int home = index % partitions;
            return () -> {
                String own = Testbed.key(home, random.nextInt(KEYS));
                return new SleepingService.Block(
                        random.nextInt(100) < sharedPercent
                                ? List.of(
                                        own,
                                        Testbed.key(
                                                (home + random.nextInt(1, partitions)) % partitions,
                                                random.nextInt(KEYS)))
                                : List.of(own));
            };
        }
    }
}
