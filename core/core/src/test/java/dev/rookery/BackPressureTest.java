package dev.rookery;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters.Add;
import dev.rookery.Counters.AddAtGate;
import dev.rookery.Counters.Fill;
import dev.rookery.Counters.Get;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** While commands are slow, whoever sends them is held back. Afterwards all goes on by itself. */
class BackPressureTest {
    private final Gate gate = new Gate().shut();
    private LocalCluster cluster;

    @BeforeEach
    void start() {
        cluster = LocalCluster.of(() -> new Counters(gate))
                .configure(settings -> settings.leaderTimeout(Duration.ofSeconds(30)))
                .start();
    }

    @AfterEach
    void replicasAgreeInTheEnd() {
        try (LocalCluster closing = cluster) {
            gate.open();
            Clusters.awaitAgreement(closing);
        }
    }

    @Test
    void aClientWaitsAtItsLimitOfOpenCalls() {
        try (Client client =
                cluster.clientBuilder().maxOpenCalls(10).timeout(PATIENCE).connect()) {
            AtomicReference<Thread> caller = new AtomicReference<>();
            BackgroundLoad load = new BackgroundLoad(1, thread -> () -> {
                caller.set(Thread.currentThread());
                assertThat(client.submit(new AddAtGate("a"))).isNotCompletedExceptionally();
            });
            try (load) {
                // The only timed wait in a submit is the wait for room.
                eventually(() -> load.steps() > 10
                        || (load.steps() == 10 && caller.get().getState() == Thread.State.TIMED_WAITING));
                assertThat(load.steps()).isEqualTo(10);
                gate.open();
                load.awaitSteps(1000);
            }
            assertThat(client.call(new Get("a"))).isEqualTo(load.steps());
        }
    }

    @Test
    void aLeaderStopsReadingFromACallerThatKnowsNoLimit() throws IOException {
        int commands = 400;
        Fill quarterMegabyte = new Fill("blob", "x".repeat(256 << 10), 1);
        AtomicLong written = new AtomicLong();
        try (RawLink link = RawLink.attached(cluster);
                Client client = Clusters.patientClient(cluster)) {
            link.send(RawLink.submit(1, new AddAtGate("blob")));
            CompletableFuture<Void> flood = CompletableFuture.runAsync(
                    () -> {
                        try {
                            while (written.get() < commands) {
                                link.send(RawLink.submit(2 + written.get(), quarterMegabyte));
                                written.incrementAndGet();
                            }
                            link.send(RawLink.submit(2 + commands, new Add("last", 1)));
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    },
                    task -> new Thread(task, "flood").start());
            eventually(() -> gate.arrivals() == 3);

            // The loop that answers for a replica's status is the one that reads its connections.
            Clusters.awaitStandstill(50, () -> List.of(written.get(), Clusters.positions(cluster.config())));
            assertThat(written).hasValueLessThan(commands);

            gate.open();
            assertThat(flood).succeedsWithin(PATIENCE);
            eventually(() -> client.call(new Get("last")) == 1);
        }
    }
}
