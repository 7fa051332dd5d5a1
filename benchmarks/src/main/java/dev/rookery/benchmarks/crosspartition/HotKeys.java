package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Execution;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The rate of commands with a key on each of two partitions when all conflict, beside their rate when none do. */
final class HotKeys {
    /** Which keys are the same in every command. The first key's partition coordinates, and borrows. */
    private enum Conflicts {
        NONE("no conflicts", false, false),
        FIRST("hot key at the coordinator", true, false),
        SECOND("hot key at the other partition", false, true),
        BOTH("hot key at each", true, true);

        final String label;
        final boolean isFirstHot;
        final boolean isSecondHot;

        Conflicts(String label, boolean isFirstHot, boolean isSecondHot) {
            this.label = label;
            this.isFirstHot = isFirstHot;
            this.isSecondHot = isSecondHot;
        }
    }

    private record Pairs(boolean independent, Conflicts conflicts) implements CounterWorkload {
        @Override
        public Command<?> draw(RandomGenerator random, int partitions, int keysPerPartition) {
            List<String> keys = List.of(
                    Testbed.key(0, conflicts.isFirstHot ? 0 : random.nextInt(keysPerPartition)),
                    Testbed.key(1, conflicts.isSecondHot ? 0 : random.nextInt(keysPerPartition)));
            return independent ? new CounterService.Increment(keys) : new CounterService.Update(keys);
        }

        @Override
        public int keysPerCommand() {
            return 2;
        }
    }

    private record Way(String name, CounterCluster cluster, boolean independent) {
        String label(Conflicts conflicts) {
            return name + ", " + conflicts.label;
        }
    }

    private HotKeys() {}

    static void measure(CaseRun run, CrossPartitionSizes all, Testbed testbed, @Nullable Duration delay)
            throws Exception {
        CrossPartitionSizes sizes = all.onTwoPartitions();
        CounterCluster exchanging = new CounterCluster(testbed, sizes, ClusterConfig.builder(), delay);
        CounterCluster borrowing =
                new CounterCluster(testbed, sizes, ClusterConfig.builder().execution(Execution.BORROW), delay);
        List<Way> ways = List.of(
                new Way("independent", exchanging, true),
                new Way("exchange", exchanging, false),
                new Way("borrow", borrowing, false));
        Comparison comparison = new Comparison(run, "commands/s");
        for (Way way : ways) {
            for (Conflicts conflicts : Conflicts.values()) {
                comparison.add(way.label(conflicts), () -> way.cluster().rate(new Pairs(way.independent(), conflicts)));
            }
        }
        Comparison.Medians rates = sizes.measure(comparison);
        for (Way way : ways) {
            for (Conflicts conflicts : List.of(Conflicts.FIRST, Conflicts.SECOND, Conflicts.BOTH)) {
                double ratio = rates.ratio(way.label(conflicts), way.label(Conflicts.NONE));
                run.report(way.label(conflicts) + " / no conflicts", ratio, "x");
            }
        }
        exchanging.requireEachUpdateOnce();
        borrowing.requireEachUpdateOnce();
    }
}
