package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.LocalCluster;
import dev.rookery.NotRunException;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.client.runtime.SeriesClient;
import dev.rookery.internal.protocol.Series;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** An ordered client's calls that keep changing partitions. A key's first character is its partition. */
class SeriesTest {
    private static final PartitioningOracle ORACLE = key -> key.charAt(0) - '0';
    private static final CompletableFuture<Void> BEFORE_SERIES = new CompletableFuture<>();
    private static final CompletableFuture<Void> IN_SERIES = new CompletableFuture<>();
    private static final Set<String> STARTED = ConcurrentHashMap.newKeySet();

    private static LocalCluster cluster;

    enum Act {
        NOTHING,
        WAIT_BEFORE_SERIES,
        WAIT_IN_SERIES,
        THROW,
        OVERFLOW,
        PAD
    }

    static final class Counter extends PRObject {
        int count;
    }

    /** Counts on each key, and returns the first key's count. */
    record Count(List<String> keys, Act act) implements Command<String> {
        Count(String key, Act act) {
            this(List.of(key), act);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record Read(String key) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    static final class Counters extends StateMachine {
        Counters() {
            stores(Counter.class);
            on(Count.class, this::count);
            on(Read.class, read -> read(Counter.class, read.key()) == null ? 0 : read(Counter.class, read.key()).count);
        }

        @Override
        public PartitioningOracle oracle() {
            return ORACLE;
        }

        private String count(Count command) {
            STARTED.addAll(command.keys());
            command.keys().forEach(key -> write(Counter.class, key).count++);
            switch (command.act()) {
                case WAIT_BEFORE_SERIES -> BEFORE_SERIES.join();
                case WAIT_IN_SERIES -> IN_SERIES.join();
                case THROW -> throw new IllegalStateException("on purpose");
                case OVERFLOW -> throw new StackOverflowError("on purpose");
                default -> {}
            }
            return read(Counter.class, command.keys().get(0)).count
                    + " ".repeat(command.act() == Act.PAD ? 3 << 20 : 0);
        }
    }

    /** The long timeout keeps a slow machine from making a client abandon a series. */
    @BeforeAll
    static void start() {
        cluster = LocalCluster.of(Counters::new)
                .partitions(2)
                .replicas(1)
                .configure(settings -> settings.scheduler(SchedulerKind.LATE).leaderTimeout(Duration.ofSeconds(20)))
                .start();
    }

    @AfterAll
    static void stop() {
        BEFORE_SERIES.complete(null);
        IN_SERIES.complete(null);
        cluster.close();
    }

    @Test
    void eachCallOfASeriesHasItsOwnOutcomeAndRunsWithoutWaitingForAnotherPartitionsCalls() {
        try (Client ordered = orderedClient("own")) {
            List<CompletableFuture<String>> calls = new ArrayList<>();
            calls.add(ordered.submit(new Count(List.of("0own", "1own"), Act.WAIT_BEFORE_SERIES)));
            await().until(() -> STARTED.contains("0own"));
            calls.add(ordered.submit(new Count("0own", Act.WAIT_IN_SERIES)));
            CompletableFuture<String> thrown = ordered.submit(new Count("1own", Act.THROW));
            CompletableFuture<String> overflown = ordered.submit(new Count("0own", Act.OVERFLOW));
            // Together these results are over the limits on one result, and on those of unsettled commands.
            for (int i = 0; i < 12; i++) {
                calls.add(ordered.submit(new Count("1own", Act.PAD)));
                calls.add(ordered.submit(new Count("0own", Act.NOTHING)));
            }
            CompletableFuture<String> last = ordered.submit(new Count("1last", Act.NOTHING));
            BEFORE_SERIES.complete(null);
            await().atMost(Duration.ofMinutes(1)).until(() -> STARTED.contains("1last"));
            assertThat(calls.get(1)).isNotDone();
            IN_SERIES.complete(null);

            assertThat(calls.stream().map(call -> Integer.parseInt(call.join().strip())))
                    .containsExactlyElementsOf(IntStream.concat(
                                    IntStream.of(1, 2), IntStream.range(0, 12).flatMap(i -> IntStream.of(i + 2, i + 3)))
                            .boxed()
                            .toList());
            assertThat(last.join()).isEqualTo("1");
            assertThatThrownBy(thrown::join).hasCauseInstanceOf(CommandFailedException.class);
            assertThatThrownBy(overflown::join).hasCauseInstanceOf(CommandFailedException.class);
        }
    }

    @Test
    void anObserverNeverSeesACallWithoutTheEarlierOnes() {
        int rounds = 2000;
        try (Client ordered = orderedClient("seen");
                Client observer = cluster.clientBuilder().connect()) {
            CompletableFuture<Long> load = CompletableFuture.supplyAsync(
                    () -> ordered.load(IntStream.range(0, 2 * rounds)
                            .mapToObj(i -> new Count(
                                    i % 200 == 0 ? List.of("0seen", "1other") : List.of(i % 2 + "seen"), Act.NOTHING))),
                    task -> new Thread(task).start());
            while (!load.isDone()) {
                int second = observer.call(new Read("1seen"));
                int first = observer.call(new Read("0seen"));
                assertThat(first).isGreaterThanOrEqualTo(second);
                assertThat(observer.call(new Read("1seen"))).isGreaterThanOrEqualTo(first - 1);
            }

            assertThat(load.join()).isEqualTo(2L * rounds);
            assertThat(List.of(observer.call(new Read("0seen")), observer.call(new Read("1seen"))))
                    .containsOnly(rounds);
        }
    }

    @Test
    void aHeadOfTheServiceRunsFirstAndAMisplacedSeriesNotAtAll() {
        Count head = new Count(List.of("0led", "1led"), Act.NOTHING);
        List<Count> calls =
                List.of(new Count("1led", Act.NOTHING), new Count("0led", Act.NOTHING), new Count("1led", Act.NOTHING));
        try (SeriesClient client = new SeriesClient(cluster.config(), ORACLE, Duration.ofMinutes(1));
                SeriesClient lost =
                        new SeriesClient(cluster.config(), key -> '1' - key.charAt(0), Duration.ofMinutes(1))) {
            assertThatThrownBy(client.submit(head, List.of(calls.get(0), head))::join)
                    .hasCauseInstanceOf(NotRunException.class);
            assertThatThrownBy(lost.submit(head, calls)::join).hasCauseInstanceOf(NotRunException.class);

            SeriesClient.Results<String, String> results =
                    client.submit(head, calls).join();

            assertThat(results.head().join()).isEqualTo("1");
            assertThat(results.calls().stream().map(CompletableFuture::join)).containsExactly("2", "2", "3");
        }
    }

    @Test
    void aClustersOnlyPartitionStagesNothing() {
        try (LocalCluster sole = LocalCluster.of(Counters::new).replicas(1).start()) {
            ClientRuntime client = new ClientRuntime(sole.config(), ORACLE, Duration.ofMinutes(1), 1, true, false);
            try {
                assertThat(client.send(Series.stage(1)).get().reason()).contains("several partitions");
            } finally {
                client.close();
            }
        }
    }

    /** A series has only partitions to which its client is connected. */
    private static Client orderedClient(String name) {
        Client client = cluster.clientBuilder().ordered(true).connect();
        client.call(new Read("0" + name));
        client.call(new Read("1" + name));
        return client;
    }
}
