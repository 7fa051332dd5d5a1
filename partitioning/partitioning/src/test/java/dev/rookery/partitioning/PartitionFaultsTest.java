package dev.rookery.partitioning;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static dev.rookery.Clusters.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.ProxiedCluster;
import dev.rookery.Settling;
import dev.rookery.internal.testsupport.TcpProxy;
import dev.rookery.partitioning.Registers.Op;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.RaiseEach;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.partitioning.Registers.Rotate;
import dev.rookery.partitioning.Registers.Shelve;
import dev.rookery.partitioning.Registers.Unshelve;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commands that span partitions of which one lags, is down, or is rebuilt from snapshots. */
class PartitionFaultsTest {
    private ProxiedCluster cluster;
    private Client client;

    private void start(int partitions) {
        start(partitions, Settling.DELAYED_REPLY);
    }

    private void start(int partitions, Settling settling) {
        cluster = ProxiedCluster.start(partitions, node -> new Registers(), it -> it.settling(settling));
        client = cluster.directClient().connect();
    }

    @AfterEach
    void replicasAgreeInTheEnd() {
        try (ProxiedCluster closing = cluster) {
            client.close();
            closing.heal();
            closing.awaitAgreement();
        }
    }

    /**
     * The first command spans partitions 0 and 1, and the second follows it at 1 and spans partition 2. If partition 1
     * signalled the second before the first is settled, a client could see that at 2, and then miss the first at 0.
     */
    @ParameterizedTest
    @CsvSource({"DELAYED_REPLY, true", "DELAYED_REPLY, false", "DELAYED_EXECUTION, true", "DELAYED_EXECUTION, false"})
    void aThirdPartitionShowsNothingThatFollowsFromACommandWhichALaggingOneHasNotPlaced(
            Settling settling, boolean independent) {
        start(3, settling);
        Function<List<String>, Op> raise = independent ? RaiseEach::new : Raise::new;
        client.call(new Raise(List.of("0warm", "1warm", "2warm")));
        cluster.between(1, 0).forEach(TcpProxy::cut);

        CompletableFuture<List<Long>> first = client.submit(raise.apply(List.of("0a", "1b")));
        assertUnchangedUntilHeldBack("1b");
        CompletableFuture<List<Long>> second = client.submit(raise.apply(List.of("1b", "2c")));
        assertUnchangedUntilHeldBack("2c");

        assertThat(value("0a")).as("partition 0 has not placed the first").isZero();
        assertThat(first).isNotDone();
        cluster.heal();
        assertThat(first).succeedsWithin(PATIENCE);
        assertThat(second.join()).containsExactly(1L, 0L);
        assertThat(Stream.of("0a", "1b", "2c").map(this::value)).containsExactly(1L, 2L, 1L);
    }

    @Test
    void whileAPartitionIsDownLocalCommandsGoOnAndSharedOnesCompleteOnceWhenItReturns() {
        start(2);
        cluster.within(1).forEach(TcpProxy::cut);
        eventually(() -> cluster.nodes().stream().noneMatch(node -> node.partition() == 1 && node.leader()));
        CompletableFuture<List<Long>> patient = client.submit(new Raise(List.of("0a", "1a")));

        long timedOut = timeOutOnceLogged(cluster, new Raise(List.of("0b", "1b")), new Read(List.of("0b")));
        try (Client hasty =
                cluster.directClient().timeout(Duration.ofMillis(300)).connect()) {
            assertThat(failureOf(hasty.submit(new Raise(List.of("1a"))))).isInstanceOf(NotRunException.class);
        }
        assertThat(client.call(new Raise(List.of("0a"))))
                .as("a local command overtakes one that waits for votes")
                .containsExactly(0L);
        assertThat(patient).isNotDone();

        cluster.heal();

        assertThat(patient).succeedsWithin(PATIENCE).isEqualTo(List.of(1L, 0L));
        assertThat(Stream.of("0a", "1a").map(this::value)).containsExactly(2L, 1L);
        List<Long> counts = client.call(new Read(List.of("0b", "1b")));
        assertThat(counts.get(0)).isEqualTo(counts.get(1)).isBetween(1L, timedOut);
    }

    @Test
    void onlyABoundedAmountOfWorkWaitsForAPartitionThatIsDown() {
        start(2);
        cluster.between(0, 1).forEach(TcpProxy::cut);
        // The footprint and the payload each hold this key, so a command takes 800 kB.
        Raise large = new Raise(List.of("0a", "1a", "0" + "x".repeat(400_000)));
        long mayHaveRun = 0;

        try (Client hasty =
                cluster.directClient().timeout(Duration.ofMillis(200)).connect()) {
            Throwable failure;
            do {
                List<Throwable> failures = Stream.generate(() -> hasty.submit(large)).limit(4).toList().stream()
                        .map(call -> failureOf(call))
                        .toList();
                mayHaveRun += failures.stream()
                        .filter(OutcomeUnknownException.class::isInstance)
                        .count();
                failure = failures.get(0);
                assertThat(mayHaveRun).as("calls that were not turned away").isLessThan(400);
            } while (!(failure instanceof NotRunException
                    && failure.getMessage().contains("down or overloaded")));
        }
        assertThat(value("0a")).isZero();
        cluster.heal();

        List<Long> counts = client.call(new Read(List.of("0a", "1a")));
        assertThat(counts.get(0)).isEqualTo(counts.get(1)).isBetween(1L, Math.min(mayHaveRun, 32));
    }

    @Test
    void commandsThatWaitForVotesSurviveInSnapshotsAndARestoredLeaderFinishesThem() {
        start(2);
        cluster.between(0, 1).forEach(TcpProxy::cut);
        List<CompletableFuture<List<Long>>> calls = Stream.generate(() -> client.submit(new Raise(List.of("0a", "1a"))))
                .limit(20)
                .toList();
        // The same session carries this, so the others are in the log before it.
        assertThat(value("0a")).isZero();

        cluster.restoreEachReplica(0);
        cluster.heal();

        assertThat(calls.stream().map(CompletableFuture::join))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.range(0, 20).mapToObj(i -> List.of(i, i)).toList());
        assertThat(Stream.of("0a", "1a").map(this::value)).containsOnly(20L);
    }

    @Test
    void partitionsThatAreRebuiltFromSnapshotsUnderLoadLoseAndRepeatNothing() {
        start(2);
        client.call(new Raise(List.of("0token")));
        BackgroundLoad load = new BackgroundLoad(6, thread -> () -> {
            List<Long> before = client.call(new Raise(List.of("0a", "1a")));
            assertThat(before.get(0)).isEqualTo(before.get(1));
            // These send objects at first touch, and not only ahead.
            client.call(new Rotate(List.of("0token", "1token")));
            client.call(new Shelve("0a", "1shelf" + thread, "n"));
            assertThat(client.call(new Unshelve("1shelf" + thread, "0last"))).hasSize(1);
        });
        try (load) {
            for (String node : List.of("p0r0", "p1r0", "p0r1", "p1r1", "p0r2", "p1r2")) {
                load.awaitSteps(10);
                cluster.restore(node);
            }
            load.awaitSteps(10);
        }

        assertThat(Stream.of("0a", "1a").map(this::value)).containsOnly(load.steps());
        assertThat(Stream.of("0token", "1token").map(this::value))
                .containsExactly(1 - load.steps() % 2, load.steps() % 2);
    }

    /**
     * Has a command time out, until one try is known to be in the log: a free command that followed it in its session was
     * answered meanwhile. Returns how many tries may have run.
     */
    static long timeOutOnceLogged(ProxiedCluster cluster, Op waiting, Op free) {
        AtomicLong mayHaveRun = new AtomicLong();
        try (Client hasty =
                cluster.directClient().timeout(Duration.ofMillis(300)).connect()) {
            eventually(() -> {
                CompletableFuture<?> call = hasty.submit(waiting);
                boolean logged = hasty.submit(free)
                        .handle((result, e) -> e == null && !call.isDone())
                        .join();
                boolean unknown = failureOf(call) instanceof OutcomeUnknownException;
                mayHaveRun.addAndGet(unknown ? 1 : 0);
                return logged && unknown;
            });
        }
        return mayHaveRun.get();
    }

    private long value(String key) {
        return client.call(new Read(List.of(key))).get(0);
    }

    /** Reads a key until its partition holds a read back. None may show a change before that. */
    private void assertUnchangedUntilHeldBack(String key) {
        List<Long> shown = patiently()
                .until(
                        () -> client.submit(new Read(List.of(key)))
                                .completeOnTimeout(List.of(), 500, TimeUnit.MILLISECONDS)
                                .join(),
                        read -> !read.equals(List.of(0L)));
        assertThat(shown).as("what %s shows too early", key).isEmpty();
    }
}
