package dev.rookery.benchmarks.ycsb;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.List;

/** YCSB's workloads A, B and C, each on a fresh cluster that loses a leader and gets it back. */
public final class YcsbSuite implements Suite {
    private static final List<String> HEAP = List.of("-Xmx512m");
    private static final YcsbCluster.Plan FULL = new YcsbCluster.Plan(10_000, 32, Duration.ofSeconds(20), HEAP);
    private static final YcsbCluster.Plan QUICK = new YcsbCluster.Plan(1000, 16, Duration.ofSeconds(1), HEAP);

    @Override
    public String name() {
        return "ycsb";
    }

    @Override
    public String description() {
        return "YCSB's client against 2 x 3 server processes, while a leader is killed and restarted.";
    }

    @Override
    public List<String> cases() {
        return List.of("workload-a", "workload-b", "workload-c");
    }

    @Override
    public void run(CaseRun run) throws Exception {
        ChildProcessGroup.run(children -> {
            run.progress("starting the servers and loading the records");
            YcsbCluster.startAndLoad(children, run.quick() ? QUICK : FULL).runThroughLeaderKill(run, 0);
        });
    }
}
