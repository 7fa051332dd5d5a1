package dev.rookery.benchmarks.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("whole-benchmark")
class SoakSuiteTest {
    @Test
    void itReportsTheRateAndEachHeapAndFailsOnceAReplicaHasDied() throws Exception {
        List<BenchmarkResult> results = new ArrayList<>();
        CaseRun run = new CaseRun("soak", "put-100B", true, results::add, line -> {});

        ChildProcessGroup.run(children -> {
            ServerCluster cluster = SoakSuite.startCluster(children);
            SoakSuite.soak(run, cluster, Duration.ofMillis(200), 1);

            assertThat(results)
                    .extracting(BenchmarkResult::subject)
                    .containsExactly("rookery-bft-smart", "p0r0", "p0r1", "p0r2");
            assertThat(results).allSatisfy(result -> assertThat(result.value()).isPositive());

            assertThat(cluster.processorTime()).isPositive();

            ProcessHandle server = ProcessHandle.current().children().findAny().orElseThrow();
            server.destroyForcibly();
            server.onExit().join();

            assertThatThrownBy(() -> SoakSuite.soak(run, cluster, Duration.ofMillis(200), 1))
                    .hasMessageMatching("p0r. died with exit status \\d+\\.");
        });
    }
}
