package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.rookery.Admin;
import dev.rookery.Caching;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.DurableCluster;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.Node;
import dev.rookery.Ordering;
import dev.rookery.PlacementKind;
import dev.rookery.Recovery;
import dev.rookery.RecoveryReport;
import dev.rookery.RecoveryReport.OpenCommand;
import dev.rookery.RecoveryReport.Result;
import dev.rookery.Repartitioning;
import dev.rookery.internal.client.runtime.SeriesClient;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.partitioning.Accounts.Balances;
import dev.rookery.partitioning.Accounts.Close;
import dev.rookery.partitioning.Accounts.Deposit;
import dev.rookery.partitioning.Accounts.Overflow;
import dev.rookery.partitioning.Accounts.Transfer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Recoveries of real clusters of several partitions. A copy of a directory stands for a survivor that had come only so far. */
class RecoveryTest {
    private static final Path RELEASED = Path.of("src/test/resources/stored/format-1/data");

    @TempDir
    Path directory;

    private final AtomicInteger names = new AtomicInteger();
    private volatile Map<String, Integer> moves = Map.of();
    private ClusterConfig config;
    private RecoveryReport report;

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aPartitionThatIsBehindRunsTheCommandsThatTheOthersLogsHold(Execution execution) throws IOException {
        Path behind;
        try (DurableCluster cluster = start(2, settings -> settings.execution(execution));
                Client client = cluster.client().connect()) {
            client.call(new Deposit("0a", 100));
            client.call(new Deposit("+1b", 100));
            behind = copy(live("p0r0"));
            client.call(new Transfer("0a", "1c", 1));
            client.call(new Transfer("+1b", "0a", 20));
            client.call(new Deposit("*all", 5));
            client.call(new Deposit("0lost", 7));
            client.call(new Deposit("+1b", 1000));
            awaitLogged(client, 1);
        }

        assertThat(recover(List.of(behind, live("p1r0")), "0a", "+1b", "1c", "*all", "0lost"))
                .containsExactly(119L, 1080L, 1L, 5L, 0L);
        assertThat(report.commands())
                .extracting(OpenCommand::result, OpenCommand::missingAt)
                .containsExactlyElementsOf(Collections.nCopies(3, tuple(Result.COMPLETED, List.of(0))));
        assertThat(report.gaps()).isEmpty();
    }

    @Test
    void aCommandThatIsRunAgainWithoutAnEarlierWriteIsNamedAndSoIsOneThatAPartitionWithoutSurvivorLacks()
            throws IOException {
        Path behind;
        try (DurableCluster cluster = start(2, settings -> {});
                Client client = cluster.client().connect()) {
            client.call(new Deposit("0a", 1));
            client.call(new Deposit("+1b", 1));
            behind = copy(live("p0r0"));
            client.call(new Deposit("0a", 100));
            client.call(new Transfer("0a", "+1b", 50));
            awaitLogged(client, 1);
            cluster.stop("p0r0");
            CompletableFuture<Void> unanswered = client.submit(new Transfer("+1b", "0a", 3));
            awaitLogged(client, 1);
            assertThat(unanswered).isNotDone();
            cluster.stop("p1r0");
        }

        assertThat(recover(List.of(behind, live("p1r0")), "0a", "+1b")).containsExactly(1L, 51L);
        assertThat(report.commands())
                .extracting(OpenCommand::result)
                .containsExactly(Result.INCONSISTENT, Result.DROPPED);
        assertThat(report.commands().get(0).command()).contains("Transfer", "0a", "+1b");

        assertThat(recover(List.of(live("p1r0")), "0a", "+1b")).containsExactly(0L, 51L);
        assertThat(report.partitions().get(0).survivor()).isNull();
        assertThat(report.commands()).extracting(OpenCommand::result).containsExactly(Result.PARTIAL, Result.DROPPED);
    }

    @Test
    void aSeriesWhoseCallsALogHasLostIsNamedAsPartial() throws IOException {
        Path behind;
        try (DurableCluster cluster = start(2, settings -> settings.leaderTimeout(Duration.ofSeconds(5)));
                Client client = cluster.client().connect();
                SeriesClient series = new SeriesClient(config, service().oracle(), Duration.ofMinutes(1))) {
            client.call(new Deposit("0a", 100));
            client.call(new Deposit("1b", 100));
            behind = copy(live("p0r0"));
            series.submit(new Transfer("0a", "1b", 0), List.of(new Deposit("0a", 1), new Deposit("1b", 2)))
                    .join();
            awaitLogged(client, 1);
        }

        assertThat(recover(List.of(behind, live("p1r0")), "0a", "1b")).containsExactly(100L, 102L);
        assertThat(report.commands())
                .extracting(OpenCommand::result, OpenCommand::missingAt)
                .containsExactly(tuple(Result.PARTIAL, List.of(0)));
    }

    @Test
    void commandsThatOnlyTheOtherPartitionsSnapshotHoldsAreCountedAndNamed() throws IOException {
        Path behind;
        try (DurableCluster cluster = start(2, settings -> {});
                Client client = cluster.client().connect()) {
            client.call(new Deposit("0a", 100));
            client.call(new Deposit("+1b", 100));
            client.call(new Transfer("+1b", "0early", 1));
            awaitLogged(client, 0);
            behind = copy(live("p0r0"));
            client.call(new Transfer("0a", "1first", 10));
            client.call(new Transfer("+1b", "0second", 20));
            awaitLogged(client, 1);
            cluster.admin().snapshot();
            client.call(new Transfer("0a", "1third", 0));
            client.call(new Transfer("+1b", "0fourth", 4));
            awaitLogged(client, 1);
        }

        assertThat(recover(List.of(behind, live("p1r0")), "0early", "1first", "0second", "0fourth", "+1b"))
                .containsExactly(1L, 10L, 0L, 4L, 75L);
        assertThat(report.gaps()).containsExactly(new RecoveryReport.Gap(0, 1, 2));
        assertThat(report.commands())
                .filteredOn(command -> command.result() == Result.UNCERTAIN)
                .extracting(OpenCommand::command)
                .satisfiesExactly(
                        first -> assertThat(first).contains("1first"),
                        second -> assertThat(second).contains("0second"));
    }

    @Test
    void withCachesNoCommandIsRunAgainAndEachIsNamedAsPartial() throws IOException {
        Path behind;
        try (DurableCluster cluster = start(2, settings -> settings.caching(Caching.of(Caching.Mode.SPECULATIVE)));
                Client client = cluster.client().connect()) {
            client.call(new Deposit("0a", 100));
            client.call(new Transfer("0a", "+1b", 1));
            awaitLogged(client, 0);
            behind = copy(live("p0r0"));
            client.call(new Transfer("0a", "+1b", 10));
            awaitLogged(client, 1);
        }

        assertThat(recover(List.of(behind, live("p1r0")), "0a", "+1b")).containsExactly(99L, 11L);
        assertThat(report.commands()).extracting(OpenCommand::result).containsExactly(Result.PARTIAL);
    }

    @Test
    void eachKeyThatHasMovedIsTakenFromItsLatestOwnerOrFromWhatWasSent() throws IOException {
        Path behind;
        Path beforeSnapshot;
        try (DurableCluster cluster = start(
                        2,
                        settings -> settings.placement(PlacementKind.DYNAMIC)
                                .nodes(LoopbackNodes.nodes(Node.ORACLE, 2, 1)));
                Client client = cluster.client().connect()) {
            Stream.of("0leaves", "0closed", "1comes", "1stays").forEach(key -> client.call(new Deposit(key, 1)));
            behind = copy(live("p0r0"));
            client.call(new Deposit("0leaves", 10));
            moves = Map.of("0leaves", 1, "0closed", 1, "1comes", 0);
            assertThat(cluster.admin().repartition().movedKeys()).isEqualTo(3);
            // Or it would send the emptied key back.
            cluster.stop("o0");
            client.call(new Close("0closed"));
            client.call(new Deposit("0leaves", 100));
            awaitLogged(client, 1);
            beforeSnapshot = copy(live("p1r0"));
            cluster.stopCleanly("p1r0");
        }
        String[] keys = {"0leaves", "0closed", "1comes", "1stays"};

        assertThat(recover(List.of(behind, beforeSnapshot, live("o0")), keys)).containsExactly(111L, 0L, 1L, 1L);
        assertThat(report.commands())
                .isNotEmpty()
                .allMatch(step ->
                        step.result() == Result.COMPLETED && step.command().contains("epoch"));
        assertThat(report.missedMoves()).isEmpty();

        assertThat(recover(List.of(beforeSnapshot), keys)).containsExactly(111L, 0L, 1L, 1L);

        assertThat(recover(List.of(behind, live("p1r0")), keys)).containsExactly(111L, 0L, 0L, 1L);
        assertThat(report.missedMoves()).singleElement().satisfies(missed -> {
            assertThat(missed.partition()).isZero();
            assertThat(missed.keys()).containsExactly("1comes");
        });
    }

    /** Under load, and with only transfers after the deposits, so that nothing is lost that a transfer rests on. */
    @ParameterizedTest
    @CsvSource({"EXCHANGE, 0", "BORROW, 2"})
    void whereverOneLogEndsEveryTransferIsWholeOrAbsent(Execution execution, int roundsAhead) throws IOException {
        long seed = Seeds.fixed(0, 1).findFirst().orElseThrow();
        Random random = new Random(seed);
        String[] keys = {"0a", "+1b", "2c"};
        List<Path> survivors = new ArrayList<>();
        try (DurableCluster cluster = start(
                        3,
                        settings -> settings.execution(execution)
                                .ordering(
                                        roundsAhead == 0
                                                ? Ordering.timestamps()
                                                : Ordering.rounds(Duration.ofMillis(5), roundsAhead)));
                Client client = cluster.client().connect()) {
            Stream.of(keys).forEach(key -> client.call(new Deposit(key, 1_000_000)));
            for (int round = 0; round < Integer.getInteger("rounds", 2); round++) {
                List<CompletableFuture<Void>> calls = new ArrayList<>();
                for (int i = 0; i < 30; i++) {
                    int from = random.nextInt(3);
                    calls.add(client.submit(
                            new Transfer(keys[from], keys[(from + 1 + random.nextInt(2)) % 3], random.nextInt(100))));
                }
                calls.get(random.nextInt(calls.size())).join();
                survivors.add(copy(live("p0r0")));
                calls.forEach(CompletableFuture::join);
            }
            CompletableFuture<Void> open = client.submit(new Transfer("+1b", "2c", 1));
            cluster.stop("p0r0", "p1r0", "p2r0");
            open.cancel(false);
        }

        for (Path survivor : survivors) {
            List<Long> balances = recover(List.of(survivor, live("p1r0"), live("p2r0")), keys);
            assertThat(report.commands())
                    .as("seed " + seed)
                    .allMatch(command -> command.result() == Result.COMPLETED || command.result() == Result.DROPPED);
            assertThat(balances.stream().mapToLong(Long::longValue).sum())
                    .as("seed " + seed)
                    .isEqualTo(3_000_000);
        }
    }

    @Test
    void aCommandThatTheLogFailedStaysFailedAndAnErrorOfTheRecoveryItselfDropsNothing() throws IOException {
        Path behind;
        try (DurableCluster cluster = start(2, settings -> {});
                Client client = cluster.client().connect()) {
            client.call(new Deposit("0a", 5));
            behind = copy(live("p0r0"));
            assertThatThrownBy(() -> client.call(new Overflow(List.of("0a", "1b"))))
                    .hasMessageContaining("on purpose");

            awaitLogged(client, 1);
        }
        Accounts small = service();
        small.lacksMemory = true;

        assertThatThrownBy(() ->
                        Recovery.of(config).withDirectories(List.of(behind)).plan(small))
                .hasMessageContainingAll("Deposit", "OutOfMemoryError", "rookery.skip-commands");
        assertThat(recover(List.of(behind, live("p1r0")), "0a", "1b")).containsExactly(5L, 0L);
    }

    @Test
    void aPartitionThatWasBegunAgainWithoutItsDataIsNotTakenForASurvivor() throws IOException {
        Path lost;
        try (DurableCluster cluster = start(2, settings -> {});
                Client client = cluster.client().connect()) {
            client.call(new Deposit("0a", 1));
            cluster.stop("p0r0");
            lost = Files.move(live("p0r0"), directory.resolve("lost"));
            cluster.start("p0r0");
            eventually(() -> String.valueOf(cluster.status("p0r0").problem()).contains("without its data"));
        }

        report = Recovery.of(config).plan(service());

        assertThat(report.partitions().get(0).survivor()).isNull();
        assertThat(report.directories().get(0).problem()).contains("begun empty");
        assertThatThrownBy(() -> Recovery.of(config)
                        .withDirectories(List.of(lost, live("p0r0")))
                        .plan(service()))
                .hasMessageContaining("do not belong together");
    }

    @Test
    void theDirectoriesOfTheFirstReleaseAreRecovered() throws IOException {
        ClusterConfig stored =
                DurableCluster.settings(copy(RELEASED), 2, 1).name("stored").build();
        Path backup = directory.resolve("backup");

        report = Recovery.of(stored).recover(backup, new StoredFormatsTest.Notes());

        assertThat(report.commands()).extracting(OpenCommand::result).containsExactly(Result.DROPPED);
        try (LocalCluster cluster = LocalCluster.of(StoredFormatsTest.Notes::new)
                        .replicas(1)
                        .start();
                Client client = cluster.client()) {
            Admin.of(cluster.config()).restore(backup, new StoredFormatsTest.Notes());
            assertThat(Stream.of("k0", "k1", "k2").map(key -> client.call(new StoredFormatsTest.Show(key, ""))))
                    .containsExactly("both", "both", "in the log");
            eventually(() -> client.call(new StoredFormatsTest.Show("k5", "")).equals("rang"));
        }
    }

    private DurableCluster start(int partitions, Consumer<ClusterConfig.Builder> more) {
        ClusterConfig.Builder settings = DurableCluster.settings(directory.resolve("data"), partitions, 1)
                .snapshotAfterBytes(64 << 20)
                .repartitioning(
                        Repartitioning.defaults().withPlanAfter(1L << 50).withPlanEvery(Duration.ofDays(1)));
        more.accept(settings);
        config = settings.build();
        return new DurableCluster(config, node -> service()).startAll();
    }

    /** The servers and the recovery have one build. */
    private Accounts service() {
        return new Accounts(() -> moves);
    }

    /** A write that changes nothing, after which the partition has logged all that it had received. */
    private static void awaitLogged(Client client, int partition) {
        client.call(new Close(partition + "nothing"));
    }

    private Path live(String node) {
        return directory.resolve("data").resolve(node);
    }

    private Path copy(Path source) throws IOException {
        Path target = directory.resolve("copy" + names.incrementAndGet());
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(source.relativize(file)));
            }
        }
        return target;
    }

    /** Returns the balances in a new cluster. */
    private List<Long> recover(List<Path> survivors, String... keys) {
        Path backup = directory.resolve("backup" + names.incrementAndGet());
        report = Recovery.of(config).withDirectories(survivors).recover(backup, service());
        try (LocalCluster cluster = LocalCluster.of(Accounts::new).replicas(1).start();
                Client client = cluster.client()) {
            Admin.of(cluster.config()).restore(backup, service());
            return client.call(new Balances(List.of(keys)));
        }
    }
}
