package dev.rookery.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.Result;
import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.peers.bftsmart.PlainBftSmart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeersSuiteTest {
    @Test
    void rookeryAndEveryPeerServeWritesInAJvmThatEndsWithTheRun() throws Exception {
        List<Result> results = new ArrayList<>();
        Run run = new Run("peers", "put-100B", true, results::add, line -> {});

        PeersSuite.compare(
                run,
                new Contest.Plan(Duration.ofMillis(50), 0, 1, 1),
                List.of(64),
                List.of(new Rookery("bft-smart"), new PlainBftSmart(), new PlainRatis(), new PlainZooKeeper()));

        assertThat(results)
                .extracting(Result::subject)
                .containsExactly("rookery-bft-smart", "bft-smart", "ratis", "zookeeper");
        assertThat(results).allSatisfy(result -> assertThat(result.value()).isPositive());
        assertThat(ProcessHandle.current().children()).isEmpty();
    }
}
