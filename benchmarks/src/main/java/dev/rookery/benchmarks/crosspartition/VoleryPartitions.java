package dev.rookery.benchmarks.crosspartition;

import dev.rookery.LocalCluster;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.peers.ZnodeLoad;
import dev.rookery.volery.Gateway;
import dev.rookery.volery.Volery;
import java.time.Duration;
import java.util.List;

/** Volery on one partition and on two, under sessions that pipeline writes on nodes of both. */
final class VoleryPartitions {
    private static final int VALUE_BYTES = 1000;
    private static final List<Integer> TREE_PERCENTS = List.of(0, 10);

    /** The suite's warm-up runs neither Volery nor {@code raft}. Two partitions run more code, and so get more turns. */
    private static final int WARM_UP_TURNS_ON_TWO = 6;

    private VoleryPartitions() {}

    static void measure(CaseRun run, CrossPartitionSizes sizes) throws Exception {
        int sessions = Math.max(1, sizes.outstanding() / 32);
        int nodes = Math.min(ZnodeLoad.NODES, sizes.keys());
        Duration turn = sizes.turn().multipliedBy(2);
        try (LocalCluster one = cluster(1, sizes);
                LocalCluster two = cluster(2, sizes);
                Gateway toOne = Gateway.of(one.config()).start();
                Gateway toTwo = Gateway.of(two.config()).start();
                ZnodeLoad onOne = new ZnodeLoad(toOne.connectString(), nodes, VALUE_BYTES);
                ZnodeLoad onTwo = new ZnodeLoad(toTwo.connectString(), nodes, VALUE_BYTES)) {
            int mixed = TREE_PERCENTS.get(TREE_PERCENTS.size() - 1);
            for (int round = 0; round < sizes.warmUpRounds() * sizes.rounds(); round++) {
                onOne.run(sessions, turn.multipliedBy(2), false, mixed);
                onTwo.run(sessions, turn.multipliedBy(WARM_UP_TURNS_ON_TWO), false, mixed);
            }
            Comparison comparison = new Comparison(run, "calls/s");
            for (int percent : TREE_PERCENTS) {
                comparison.add(subject("1 partition", percent), () -> onOne.run(sessions, turn, false, percent));
                comparison.add(subject("2 partitions", percent), () -> onTwo.run(sessions, turn, false, percent));
            }
            Comparison.Medians rates = sizes.measure(comparison);
            for (int percent : TREE_PERCENTS) {
                run.report(
                        subject("2 / 1", percent),
                        rates.ratio(subject("2 partitions", percent), subject("1 partition", percent)),
                        "x");
            }
        }
    }

    private static LocalCluster cluster(int partitions, CrossPartitionSizes sizes) {
        return LocalCluster.of(Volery::new)
                .partitions(partitions)
                .replicas(sizes.replicas())
                .configure(settings -> settings.engine("raft"))
                .start();
    }

    private static String subject(String name, int percent) {
        return name + ", " + percent + "% creates and deletes";
    }
}
