package dev.rookery.benchmarks.scaleout;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.benchmarks.load.CommandLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Throughput on real groups of growing number, with one worker in each replica. */
final class RealPartitions {
    private static final int REPLICAS = 3;
    private static final int KEYS = 1000;
    private static final int OUTSTANDING_PER_PARTITION = 128;

    /**
     * The sizes and durations of a run.
     *
     * @param partitions the sizes of the clusters: 1, 2 and any larger ones
     * @param turn the length of one measurement
     * @param warmUpRounds turns of each cluster whose figures are dropped
     * @param rounds turns of each cluster, whose median is reported
     */
    record Plan(List<Integer> partitions, Duration turn, int warmUpRounds, int rounds) {}

    private RealPartitions() {}

    /** Reports each cluster's throughput and speed-up, and the costs that it returns. */
    static Costs measure(CaseRun run, Plan plan) throws Exception {
        try (Testbed testbed = new Testbed(REPLICAS)) {
            Comparison comparison = new Comparison(run, "commands/s");
            List<CommandLoad<Command<?>>> loads = new ArrayList<>();
            for (int partitions : plan.partitions()) {
                CommandLoad<Command<?>> load = testbed.start(
                                SleepingService::new,
                                partitions,
                                ClusterConfig.builder().workers(1),
                                null)
                        .load();
                loads.add(load);
                Supplier<Command<?>> commands = commands(partitions, 1);
                comparison.add(
                        label(partitions),
                        () -> load.rate(commands, OUTSTANDING_PER_PARTITION * partitions, plan.turn()));
            }
            Comparison.Medians rates = comparison.measure(plan.warmUpRounds(), plan.rounds());
            reportSpeedUps(run, plan, rates);
            Costs costs = costs(run, plan, 1e6 / rates.of(label(1)), loads.get(1));
            testbed.requireEqualDigests();
            return costs;
        }
    }

    static void reportSpeedUps(CaseRun run, Plan plan, Comparison.Medians rates) {
        for (int partitions : plan.partitions().subList(1, plan.partitions().size())) {
            run.report("speed-up at " + partitions, rates.ratio(label(partitions), label(1)), "x");
        }
    }

    private static Costs costs(CaseRun run, Plan plan, double workerMicros, CommandLoad<Command<?>> twoPartitions)
            throws Exception {
        run.report("time on a worker", workerMicros, "us");
        Comparison comparison = new Comparison(run, "us");
        Duration turn = plan.turn().dividedBy(2);
        for (int span : List.of(1, 2)) {
            comparison.add(
                    idleLabel(span), () -> twoPartitions.idleLatencyMicros(commands(2, span), all -> true, turn));
        }
        Comparison.Medians latencies = comparison.measure(plan.warmUpRounds(), plan.rounds());
        return new Costs(workerMicros, latencies.of(idleLabel(1)), latencies.of(idleLabel(2)));
    }

    /** Assigns commands to the partitions round-robin, each with one key on each of {@code span} partitions. */
    private static Supplier<Command<?>> commands(int partitions, int span) {
        PrimitiveIterator.OfInt numbers =
                IntStream.iterate(0, n -> (n + 1) % (partitions * KEYS)).iterator();
        return () -> {
            int number = numbers.nextInt();
            return new SleepingService.Block(IntStream.range(number, number + span)
                    .mapToObj(n -> Testbed.key(n % partitions, number / partitions))
                    .toList());
        };
    }

    static String label(int partitions) {
        return partitions + (partitions == 1 ? " partition" : " partitions");
    }

    private static String idleLabel(int span) {
        return "idle latency over " + label(span);
    }
}
