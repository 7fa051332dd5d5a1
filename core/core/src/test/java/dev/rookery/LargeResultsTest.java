package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Small commands with large results must not fill a replica's heap. */
class LargeResultsTest {
    private static final int MIB = 1 << 20;

    @Test
    void aBurstOfLargeResultsAfterSmallOnesRunsNoFurtherThanTheClientHasTakenThem() {
        AtomicInteger made = new AtomicInteger();
        AtomicInteger taken = new AtomicInteger();
        AtomicInteger mostAhead = new AtomicInteger();
        class Watched extends Counters {
            @Override
            protected Object executeCommand(Command<?> command) {
                if (command.equals(new Counters.Fetch("large"))) {
                    mostAhead.accumulateAndGet(made.incrementAndGet() - taken.get(), Math::max);
                }
                return super.executeCommand(command);
            }
        }
        try (LocalCluster cluster = LocalCluster.of(Watched::new).replicas(1).start();
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Counters.Fill("small", "", 1));
            client.call(new Counters.Fill("large", "", MIB));
            IntStream.range(0, 200).forEach(i -> client.call(new Counters.Fetch("small")));

            List<CompletableFuture<Integer>> sizes = IntStream.range(0, 400)
                    .mapToObj(i -> client.submit(new Counters.Fetch("large")).thenApply(bytes -> {
                        taken.incrementAndGet();
                        return bytes.length;
                    }))
                    .toList();

            assertThat(sizes).allMatch(size -> size.join() == MIB);
            assertThat(mostAhead.get()).isLessThan(150);
        }
    }
}
