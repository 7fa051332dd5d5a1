package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.process.Lab;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Volery beside ZooKeeper, in the experiments of the S-SMR paper. */
final class Coordination {
    static final List<String> CALLS = List.of("setData-100B", "setData-1000B", "setData-10000B", "getData-1000B");
    static final String MIXES = "creates-and-deletes";

    private static final List<Integer> WINDOWS = Stream.of(16, 64, 256)
            .map(clients -> clients * ZnodeLoad.OUTSTANDING)
            .toList();
    private static final Contest.Plan FULL = new Contest.Plan(Duration.ofSeconds(2), 6, 1, 5);
    private static final Contest.Plan QUICK = new Contest.Plan(Duration.ofSeconds(1), 2, 1, 3);

    private static final int MIX_CLIENTS = 64;
    private static final int MIX_VALUE_BYTES = 1000;
    private static final List<Integer> MIX_PARTITIONS = List.of(EnsembleJvm.ZOOKEEPER, 1, 2, 4);
    private static final List<Integer> MIX_PERCENTS = List.of(0, 1, 5, 10);

    private Coordination() {}

    /** One of {@link #CALLS}, each system at its best number of clients. */
    static void compareCalls(Run run) throws Exception {
        Contest.Plan plan = run.quick() ? QUICK : FULL;
        boolean reads = run.caseName().startsWith("getData");
        int valueBytes = Integer.parseInt(run.caseName().replaceAll("\\D", ""));
        Lab.run(lab -> {
            Contest contest = new Contest(run, plan);
            for (int partitions : List.of(1, EnsembleJvm.ZOOKEEPER)) {
                String name = partitions == EnsembleJvm.ZOOKEEPER ? "zookeeper" : "volery";
                run.progress("starting " + name);
                EnsembleJvm jvm = EnsembleJvm.start(lab, name, partitions, valueBytes);
                contest.enter(
                        name,
                        WINDOWS,
                        (outstanding, turn) -> jvm.callsPerSecond(outstanding / ZnodeLoad.OUTSTANDING, turn, reads, 0));
            }
            contest.hold();
        });
    }

    /** Writes with a share of creates and deletes, by the number of partitions. */
    static void compareMixes(Run run) throws Exception {
        Duration turn = (run.quick() ? QUICK : FULL).turn();
        for (int partitions : MIX_PARTITIONS) {
            String name = partitions == EnsembleJvm.ZOOKEEPER ? "zookeeper" : "volery-" + partitions + "p";
            Lab.run(lab -> {
                run.progress("starting " + name);
                EnsembleJvm jvm = EnsembleJvm.start(lab, name, partitions, MIX_VALUE_BYTES);
                Comparison comparison = new Comparison(run, "commands/s");
                MIX_PERCENTS.forEach(percent -> comparison.add(
                        name + "-" + percent + "%", () -> jvm.callsPerSecond(MIX_CLIENTS, turn, false, percent)));
                comparison.measure(3, 3);
            });
        }
    }
}
