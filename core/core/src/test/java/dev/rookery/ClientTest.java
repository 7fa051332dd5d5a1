package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Counters.Add;
import dev.rookery.Counters.AddThenThrow;
import dev.rookery.Counters.Fetch;
import dev.rookery.Counters.Fill;
import dev.rookery.Counters.Get;
import dev.rookery.Counters.Roll;
import dev.rookery.Counters.Trespass;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClientTest {
    private static LocalCluster cluster;
    private Client client;

    @BeforeAll
    static void startCluster() {
        cluster = Clusters.of(Counters::new).start();
    }

    @AfterAll
    static void replicasAgreeInTheEnd() {
        try (LocalCluster closing = cluster) {
            Clusters.awaitAgreement(closing);
        }
    }

    @BeforeEach
    void connect() {
        client = Clusters.patientClient(cluster);
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    @Test
    void aCallReturnsItsTypedResult() {
        assertThat(client.call(new Add("a", 2))).isEqualTo(2);
        assertThat(client.submit(new Add("a", 3)).join()).isEqualTo(5);
        assertThat(client.call(new Get("a"))).isEqualTo(5);
    }

    @Test
    void timeAndChanceDifferBetweenCommandsAndNotBetweenReplicas() {
        assertThat(client.call(new Roll("die"))).isNotEqualTo(client.call(new Roll("die")));
        Clusters.awaitAgreement(cluster);
    }

    @Test
    void pipelinedCallsEachRunOnce() {
        List<CompletableFuture<Long>> sums = IntStream.range(0, 20_000)
                .mapToObj(i -> client.submit(new Add("pipelined", 1)))
                .toList();

        assertThat(sums.stream().map(CompletableFuture::join).sorted().toList())
                .isEqualTo(LongStream.rangeClosed(1, 20_000).boxed().toList());
    }

    @Test
    void aHundredThreadsShareOneClient() throws InterruptedException {
        Set<Long> sums = ConcurrentHashMap.newKeySet();
        List<Thread> threads = Stream.generate(() -> new Thread(() -> {
                    for (int i = 0; i < 20; i++) {
                        sums.add(
                                i % 2 == 0
                                        ? client.call(new Add("threads", 1))
                                        : client.submit(new Add("threads", 1)).join());
                    }
                }))
                .limit(100)
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }

        assertThat(sums).hasSize(2000);
        assertThat(client.call(new Get("threads"))).isEqualTo(2000);
    }

    @Test
    void callbacksThatThrowBlockOrCallAgainDoNotHoldUpOtherCalls() {
        Gate gate = new Gate().shut();
        Thread testThread = Thread.currentThread();
        List<CompletableFuture<?>> blocked = new ArrayList<>();
        // A callback on a future that is already complete runs here, and proves nothing.
        while (gate.arrivals() < 3) {
            int arrivals = gate.arrivals();
            CompletableFuture<Void> callback = client.submit(new Add("callbacks", 1))
                    .thenRun(() -> {
                        if (!Thread.currentThread().equals(testThread)) {
                            gate.run();
                        }
                    });
            blocked.add(callback);
            Clusters.eventually(() -> callback.isDone() || gate.arrivals() > arrivals);
        }
        CompletableFuture<Void> thrown = client.submit(new Add("callbacks", 1)).thenRun(() -> {
            throw new AssertionError("on purpose");
        });
        CompletableFuture<Long> nested = client.submit(new Add("callbacks", 1))
                .thenApply(sum -> client.call(new Add("callbacks", 1)))
                .thenApply(sum -> client.submit(new Add("callbacks", 1)).join());

        assertThat(nested).succeedsWithin(Clusters.PATIENCE);
        assertThat(thrown).failsWithin(Clusters.PATIENCE);
        assertThat(client.call(new Get("callbacks"))).isEqualTo(blocked.size() + 4);
        gate.open();
        blocked.forEach(CompletableFuture::join);
    }

    @Test
    void callbacksCanSubmitIntoAFullWindow() {
        try (Client narrow = cluster.clientBuilder()
                .maxOpenCalls(2)
                .timeout(Clusters.PATIENCE)
                .connect()) {
            IntStream.range(0, 100)
                    .mapToObj(i ->
                            narrow.submit(new Add("narrow", 1)).thenCompose(sum -> narrow.submit(new Add("narrow", 1))))
                    .toList()
                    .forEach(CompletableFuture::join);
        }

        assertThat(client.call(new Get("narrow"))).isEqualTo(200);
    }

    @Test
    void aCommandThatThrowsIsUndoneAndItsCallerHearsWhy() {
        client.call(new Add("undone", 7));

        assertThatThrownBy(() -> client.call(new AddThenThrow("undone")))
                .isInstanceOfSatisfying(CommandFailedException.class, e -> {
                    assertThat(e.exceptionClass()).isEqualTo(ArithmeticException.class.getName());
                    assertThat(e.is(ArithmeticException.class)).isTrue();
                    assertThat(e.reason()).isEqualTo("on purpose");
                    assertThat(e.getStackTrace()[0].getFileName()).isEqualTo("Counters.java");
                    assertThat(e.mayHaveRun()).isFalse();
                });
        assertThat(client.call(new Get("undone"))).isEqualTo(7);
    }

    @Test
    void anUndeclaredKeyFailsTheCommandAndIsNamed() {
        assertThatThrownBy(() -> client.call(new Trespass("mine", "theirs")))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContainingAll("\"theirs\"", "footprint");
        assertThat(client.call(new Get("mine"))).isZero();
        assertThat(client.call(new Get("theirs"))).isZero();
    }

    @Test
    void anUnknownCommandIsRefusedByName() {
        record Stranger() implements Command<Void> {}

        assertThatThrownBy(() -> client.call(new Stranger()))
                .isInstanceOf(NotRunException.class)
                .hasMessageContaining("no command \"Stranger\"");
    }

    @Test
    void aCommandThatTheServiceCannotDecodeIsRefused() {
        @WireName("Add")
        record Garbled(String key, List<String> amount) implements Command<Long> {}

        assertThatThrownBy(() -> client.call(new Garbled("garbled", List.of("x"))))
                .isInstanceOf(NotRunException.class)
                .hasMessageContaining("Add cannot be decoded");
        assertThat(client.call(new Get("garbled"))).isZero();
    }

    @Test
    void aResultThatTheClientCannotDecodeMayHaveRun() {
        @WireName("Add")
        record Misread(String key, long amount) implements Command<List<String>> {}

        assertThatThrownBy(() -> client.call(new Misread("misread", 1))).isInstanceOf(OutcomeUnknownException.class);
        assertThat(client.call(new Get("misread"))).isEqualTo(1);
    }

    @Test
    void aCommandWhoseFootprintThrowsIsNotSent() {
        assertThat(client.submit(new Add(null, 1)))
                .failsWithin(Duration.ZERO)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(NotRunException.class)
                .withMessageContaining("must not be null");
    }

    @Test
    void aCommandOverTheLimitIsRefusedWhateverTheClientIsSetTo() {
        Fill large = new Fill("large", "x".repeat(1 << 20), 1);

        assertThatThrownBy(() -> client.call(large))
                .isInstanceOf(NotRunException.class)
                .hasMessageContaining("limit of 1048576");
        try (Client generous = Client.connect(
                cluster.config().toBuilder().maxCommandBytes(8 << 20).build())) {
            assertThatThrownBy(() -> generous.call(large))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("limit of 1048576");
        }
        client.call(new Fill("large", "x".repeat((1 << 20) - 2000), 3));
        assertThat(client.call(new Fetch("large"))).hasSize(3);
    }

    @Test
    void largeResultsComeWholeAndOneOverTheLimitFails() {
        client.call(new Fill("fits", "", 3 << 20));
        client.call(new Fill("too large", "", 5 << 20));

        assertThat(Stream.generate(() -> client.submit(new Fetch("fits")))
                        .limit(8)
                        .toList())
                .allSatisfy(bytes -> assertThat(bytes.join()).hasSize(3 << 20));
        assertThatThrownBy(() -> client.call(new Fetch("too large")))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining("over the limit");
    }

    @Test
    void aClientOfAnotherClusterIsRefusedWithBothNames() {
        ClusterConfig other = cluster.config().toBuilder().name("other").build();

        try (Client stranger = Client.connect(other)) {
            assertThatThrownBy(() -> stranger.call(new Add("stranger", 1)))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContainingAll(cluster.config().name(), "\"other\"");
        }
        assertThat(ClusterStatus.fetchWithDigests(other).nodes())
                .allSatisfy(node -> assertThat(node.problem()).contains("\"other\""));
        assertThat(client.call(new Get("stranger"))).isZero();
    }

    @Test
    void aClosedClientRefusesCalls() {
        client.close();

        assertThatThrownBy(() -> client.call(new Get("a")))
                .isInstanceOf(NotRunException.class)
                .hasMessageContaining("closed");
    }

    @Test
    void aCallbackCanCloseItsClient() {
        assertThat(client.submit(new Get("a")).thenRun(client::close)).succeedsWithin(Clusters.PATIENCE);
    }
}
