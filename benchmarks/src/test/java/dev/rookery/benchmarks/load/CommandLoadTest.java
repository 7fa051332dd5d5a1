package dev.rookery.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.benchmarks.BenchmarkFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CommandLoadTest {
    private record Nothing() implements Command<Void> {}

    @Test
    void anOpenLoopChargesAStallToEveryCommandThatWasDueDuringIt() throws Exception {
        AtomicInteger sent = new AtomicInteger();
        CommandLoad<Command<?>> load = new CommandLoad<>(command -> {
            if (sent.getAndIncrement() == 0) {
                new CompletableFuture<Boolean>()
                        .completeOnTimeout(true, 100, TimeUnit.MILLISECONDS)
                        .join();
            }
            return CompletableFuture.completedFuture(null);
        });

        Latency latency =
                load.latency(Nothing::new, all -> true, ArrivalProcess.POISSON, 10_000, Duration.ofMillis(50));

        assertThat(latency.medianMicros()).isGreaterThan(50_000).isLessThanOrEqualTo(latency.p99Micros());
        assertThat(sent).hasValueBetween(430, 570);
    }

    @Test
    void aFailedCommandFailsEveryKindOfTurn() {
        CommandLoad<Command<?>> load =
                new CommandLoad<>(command -> CompletableFuture.failedFuture(new IOException("No quorum.")));

        assertThatThrownBy(() -> load.rate(Nothing::new, 4, Duration.ZERO))
                .isInstanceOf(BenchmarkFailedException.class)
                .hasMessageContaining("No quorum.");
        assertThatThrownBy(() -> load.idleLatencyMicros(Nothing::new, all -> true, Duration.ZERO))
                .hasMessageContaining("No quorum.");
        assertThatThrownBy(() -> load.latency(Nothing::new, all -> true, ArrivalProcess.EVEN, 1000, Duration.ZERO))
                .hasMessageContaining("No quorum.");
    }
}
