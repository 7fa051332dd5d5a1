package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Volery beside ZooKeeper, in the experiments of the S-SMR paper. */
final class VoleryVsZooKeeper {
    static final List<String> CALLS = List.of("setData-100B", "setData-1000B", "setData-10000B", "getData-1000B");
    static final String MIXES = "creates-and-deletes";

    private static final List<Integer> WINDOWS = Stream.of(16, 64, 256)
            .map(clients -> clients * ZnodeLoad.OUTSTANDING)
            .toList();
    private static final PeerComparison.Plan FULL = new PeerComparison.Plan(Duration.ofSeconds(2), 6, 1, 5);
    private static final PeerComparison.Plan QUICK = new PeerComparison.Plan(Duration.ofSeconds(1), 2, 1, 3);

    private static final int MIX_CLIENTS = 64;
    private static final int MIX_VALUE_BYTES = 1000;
    private static final List<Integer> MIX_PARTITIONS = List.of(EnsembleJvm.ZOOKEEPER, 1, 2, 4);
    private static final List<Integer> MIX_PERCENTS = List.of(0, 1, 5, 10);

    private VoleryVsZooKeeper() {}

    /** One of {@link #CALLS}, each system at its best number of clients. */
    static void compareCalls(CaseRun run) throws Exception {
        PeerComparison.Plan plan = run.quick() ? QUICK : FULL;
        boolean reads = run.caseName().startsWith("getData");
        int valueBytes = Integer.parseInt(run.caseName().replaceAll("\\D", ""));
        ChildProcessGroup.run(children -> {
            PeerComparison peers = new PeerComparison(run, plan);
            for (int partitions : List.of(1, EnsembleJvm.ZOOKEEPER)) {
                String name = partitions == EnsembleJvm.ZOOKEEPER ? "zookeeper" : "volery";
                run.progress("starting " + name);
                EnsembleJvm jvm = EnsembleJvm.start(children, name, partitions, valueBytes);
                peers.addSubject(
                        name,
                        WINDOWS,
                        (outstanding, turn) -> jvm.callsPerSecond(outstanding / ZnodeLoad.OUTSTANDING, turn, reads, 0));
            }
            peers.compare();
        });
    }

    /** Writes with a share of creates and deletes, by the number of partitions. */
    static void compareMixes(CaseRun run) throws Exception {
        Duration turn = (run.quick() ? QUICK : FULL).turn();
        for (int partitions : MIX_PARTITIONS) {
            String name = partitions == EnsembleJvm.ZOOKEEPER ? "zookeeper" : "volery-" + partitions + "p";
            ChildProcessGroup.run(children -> {
                run.progress("starting " + name);
                EnsembleJvm jvm = EnsembleJvm.start(children, name, partitions, MIX_VALUE_BYTES);
                Comparison comparison = new Comparison(run, "commands/s");
                MIX_PERCENTS.forEach(percent -> comparison.add(
                        name + "-" + percent + "%", () -> jvm.callsPerSecond(MIX_CLIENTS, turn, false, percent)));
                comparison.measure(3, 3);
            });
        }
    }
}
