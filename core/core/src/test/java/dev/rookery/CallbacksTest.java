package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Calls that are made on the client's own threads, and loads that fail. */
class CallbacksTest {
    record Poke(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Poked() {}

    record Uncombinable(String key) implements Independent<Long, Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }

        @Override
        public Long combine(SortedMap<String, Long> parts) {
            throw new IllegalArgumentException("on purpose");
        }
    }

    record Unsummable() implements Audit<Long, Long> {
        @Override
        public Long combine(List<Long> parts) {
            throw new IllegalArgumentException("on purpose");
        }
    }

    static final class Pokes extends Counters {
        Pokes() {
            emits(Poked.class);
            onVoid(Poke.class, poke -> emit(poke.key(), new Poked()));
            onEachPartition(Unsummable.class, (audit, keys) -> 0L);
            onEachKey(Uncombinable.class, (command, key) -> ++write(Counter.class, key).value);
        }
    }

    private static LocalCluster cluster;

    @BeforeAll
    static void start() {
        cluster = Clusters.of(Pokes::new).replicas(1).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aListenerCanSubmitMoreThanFitsInTheWindow() {
        try (Client client = cluster.clientBuilder().maxOpenCalls(100).connect()) {
            CompletableFuture<List<CompletableFuture<Long>>> sent = new CompletableFuture<>();
            client.subscribe(
                    "many",
                    Poked.class,
                    event -> sent.complete(Stream.generate(() -> client.submit(new Counters.Add("many", 1)))
                            .limit(150)
                            .toList()));

            client.call(new Poke("many"));

            assertThat(sent.join().stream().mapToLong(CompletableFuture::join).max())
                    .hasValue(150);
        }
    }

    @Test
    void aListenerThatLoadsIsToldWhyItCannot() {
        try (Client client = cluster.client()) {
            Subscription feed = client.subscribe(
                    "load", Poked.class, event -> client.load(Stream.of(new Counters.Add("load", 1)), done -> {}));

            client.call(new Poke("load"));

            assertThatThrownBy(feed.ended()::join).hasMessageContaining("cannot wait for its own client");
        }
    }

    @Test
    void closingPassesAListenerThatBlocksAndCallsItNoMore() {
        CompletableFuture<Void> never = new CompletableFuture<>();
        Client client = cluster.client();
        AtomicInteger calls = new AtomicInteger();
        Subscription feed = client.subscribe("blocked", Poked.class, event -> {
            calls.incrementAndGet();
            never.join();
        });
        try (Client other = cluster.client()) {
            IntStream.range(0, 20).forEach(i -> other.call(new Poke("blocked")));
        }
        Clusters.eventually(() -> calls.get() > 0);

        client.close();

        assertThat(calls).hasValue(1);
        assertThat(feed.ended()).isCompletedExceptionally();
        never.complete(null);
    }

    @Test
    void aLoadThatFailsLeavesNothingOpen() {
        try (Client client = Clusters.patientClient(cluster);
                Client other = cluster.client()) {
            Stream<Command<?>> failsAtItsEnd = IntStream.rangeClosed(0, 3000).mapToObj(i -> {
                if (i == 3000) {
                    throw new ArithmeticException("on purpose");
                }
                return new Counters.Add("failing", 1);
            });

            assertThatThrownBy(() -> client.load(failsAtItsEnd, done -> {})).isInstanceOf(ArithmeticException.class);
            client.close();

            assertThat(other.call(new Counters.Get("failing"))).isEqualTo(3000);
        }
    }

    @Test
    void aCombineThatThrowsDoesNotLookLikeARefusal() {
        try (Client client = cluster.client()) {
            assertThatThrownBy(() -> client.call(new Uncombinable("combine")))
                    .isInstanceOfSatisfying(
                            RookeryException.class,
                            failure -> assertThat(failure.mayHaveRun()).isTrue())
                    .hasRootCauseMessage("on purpose");
        }
    }

    @Test
    void anAuditWhoseCombineThrowsFailsLikeAHandler() {
        try (Client client = cluster.client()) {
            assertThatThrownBy(() -> client.call(new Unsummable()))
                    .isInstanceOf(CommandFailedException.class)
                    .hasRootCauseMessage("on purpose");
        }
    }

    @Test
    void aListenerThatWaitsForAFutureIsToldWhyItCannot() {
        try (Client client = cluster.client()) {
            Subscription feed = client.subscribe(
                    "join",
                    Poked.class,
                    event -> client.submit(new Counters.Get("join"))
                            .thenApply(Long::signum)
                            .join());
            client.call(new Poke("join"));

            assertThatThrownBy(feed.ended()::join).hasMessageContaining("cannot wait for its own client");
        }
    }
}
