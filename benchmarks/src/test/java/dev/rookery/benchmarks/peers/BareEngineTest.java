package dev.rookery.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.load.Arrivals;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.process.Lab;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BareEngineTest {
    @Test
    void anEngineAloneDeliversWhatItIsGivenInAClosedAndInAnOpenLoop() throws Exception {
        Lab.run(lab -> {
            SubjectJvm jvm = SubjectJvm.start(lab, new BareEngine("bft-smart"), 64 << 10);

            assertThat(jvm.writesPerSecond(4, Duration.ofMillis(10))).isPositive();
            Latency latency = jvm.latency(Arrivals.EVEN, 1000, Duration.ofMillis(10));
            assertThat(latency.medianMicros()).isPositive().isLessThanOrEqualTo(latency.p99Micros());
        });
    }
}
