package dev.rookery.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.peers.bftsmart.PlainBftSmart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("whole-benchmark")
class PeersSuiteTest {
    @Test
    void rookeryAndEveryPeerServeWritesInAJvmThatEndsWithTheRun() throws Exception {
        List<BenchmarkResult> results = new ArrayList<>();
        CaseRun run = new CaseRun("peers", "put-100B", true, results::add, line -> {});

        PeersSuite.compare(
                run,
                new PeerComparison.Plan(Duration.ofMillis(50), 0, 1, 1),
                List.of(64),
                List.of(new RookerySubject("bft-smart"), new PlainBftSmart(), new PlainRatis(), new PlainZooKeeper()),
                100);

        assertThat(results)
                .extracting(BenchmarkResult::subject)
                .containsExactly("rookery-bft-smart", "bft-smart", "ratis", "zookeeper");
        assertThat(results).allSatisfy(result -> assertThat(result.value()).isPositive());
        assertThat(ProcessHandle.current().children()).isEmpty();
    }
}
