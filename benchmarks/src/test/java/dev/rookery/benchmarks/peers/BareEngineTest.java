package dev.rookery.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BareEngineTest {
    @Test
    void anEngineAloneDeliversWhatItIsGivenInAClosedAndInAnOpenLoop() throws Exception {
        ChildProcessGroup.run(children -> {
            SubjectJvm jvm = SubjectJvm.start(children, new BareEngine("bft-smart"), 64 << 10);

            assertThat(jvm.writesPerSecond(4, Duration.ofMillis(10))).isPositive();
            Latency latency = jvm.latency(ArrivalProcess.EVEN, 1000, Duration.ofMillis(10));
            assertThat(latency.medianMicros()).isPositive().isLessThanOrEqualTo(latency.p99Micros());
        });
    }
}
