package dev.rookery.benchmarks.crosspartition;

import dev.rookery.benchmarks.Comparison;
import java.time.Duration;
import java.util.List;

/**
 * The sizes and durations of a run.
 *
 * @param spans the numbers of partitions that a command may have, ascending; the last is the size of the cluster
 * @param replicas of each partition
 * @param keys of each partition
 * @param outstanding the requests of a closed loop
 * @param jitWarmUp the load before the first case
 * @param turn the length of one measurement
 * @param warmUpRounds turns of each subject whose figures are dropped
 * @param rounds turns of each subject, whose median is reported
 */
record CrossPartitionSizes(
        List<Integer> spans,
        int replicas,
        int keys,
        int outstanding,
        Duration jitWarmUp,
        Duration turn,
        int warmUpRounds,
        int rounds) {

    int partitions() {
        return spans.get(spans.size() - 1);
    }

    /**
     * These sizes for a cluster of two partitions, whose replicas do not mostly wait for a core. It has as many keys as
     * the large cluster, so that its commands conflict as often.
     */
    CrossPartitionSizes onTwoPartitions() {
        return new CrossPartitionSizes(
                List.of(2), replicas, keys * partitions() / 2, outstanding, jitWarmUp, turn, warmUpRounds, rounds);
    }

    Comparison.Medians measure(Comparison comparison) throws Exception {
        return comparison.measure(warmUpRounds, rounds);
    }
}
