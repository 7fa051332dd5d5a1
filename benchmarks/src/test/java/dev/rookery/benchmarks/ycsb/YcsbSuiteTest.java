package dev.rookery.benchmarks.ycsb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("whole-benchmark")
class YcsbSuiteTest {
    private static final List<String> QUICK_START = List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    /**
     * One cluster serves both, so the second also kills a leader beside a replica that recovered its state from its
     * peers.
     */
    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void workloadsRideOutAKilledLeaderWithNoFailedOperationAndEqualDigests() throws Exception {
        List<BenchmarkResult> results = new ArrayList<>();
        List<String> workloads = List.of("workload-a", "workload-c");

        ChildProcessGroup.run(children -> {
            YcsbCluster cluster =
                    YcsbCluster.startAndLoad(children, new YcsbCluster.Plan(200, 4, Duration.ZERO, QUICK_START));
            for (int i = 0; i < workloads.size(); i++) {
                CaseRun run = new CaseRun("ycsb", workloads.get(i), true, results::add, line -> {});
                cluster.runThroughLeaderKill(run, 0);
            }
        });

        assertThat(results).allSatisfy(result -> assertThat(result.value()).isPositive());
        assertThat(results)
                .filteredOn(result -> result.subject().equals("read-p99"))
                .extracting(BenchmarkResult::caseName)
                .containsExactly("workload-a", "workload-c");
        assertThat(results)
                .filteredOn(result -> result.subject().equals("update-p99"))
                .extracting(BenchmarkResult::caseName)
                .containsExactly("workload-a");
        assertThat(ProcessHandle.current().children()).isEmpty();
    }
}
