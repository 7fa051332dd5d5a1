package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.Node;
import dev.rookery.internal.cli.CliCall;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.partitioning.History;
import dev.rookery.partitioning.Registers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The long form of the suite, which runs only when it is named. {@code -Dfaults=N} is the count for each engine, {@code -Dengines} picks among those, and {@code -Dkinds} among the faults, by parts of their names. */
@Timeout(value = 7, unit = TimeUnit.DAYS)
class FaultSoak {
    private static final int FAULTS_PER_TRIAL = 50;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    static Stream<String> engines() {
        return Stream.of(System.getProperty("engines", "raft,bft-smart").split(",", -1));
    }

    @ParameterizedTest
    @MethodSource("engines")
    void historiesAreLinearizable(String engine) {
        runTrials(engine, false);
    }

    @ParameterizedTest
    @MethodSource("engines")
    void historiesAreLinearizableWhileKeysMove(String engine) {
        runTrials(engine, true);
    }

    /** A real loss, which the engine does not promise to prevent, must fail the check. */
    @Test
    void theCheckNoticesThatBftSmartComesBackEmptyWhenEveryoneIsKilled() throws IOException {
        try (FaultyCluster cluster = new FaultyCluster(directory, 2, Map.of("engine", "bft-smart"))) {
            cluster.start(cluster.names());
            History history;
            try (ClientTraffic traffic = new ClientTraffic(cluster, new Random(1))) {
                history = traffic.history;
                traffic.awaitProgress();
            }
            cluster.kill(cluster.names());
            cluster.start(cluster.names());
            try (Client client = cluster.client().connect()) {
                history.readEverything(client);
            }
            assertThatThrownBy(history::assertLinearizable).hasMessageContaining("no order explains");
        }
    }

    /** The heap is 256 MiB. The follower that lags holds the whole state too, so a second copy would end it. */
    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void aStateOfOverHalfTheHeapGoesThroughSnapshotAndTransfer(String engine) throws Exception {
        try (FaultyCluster cluster =
                        new FaultyCluster(directory, 1, Map.of("engine", engine, "snapshot-after", "8MiB"));
                Client client = cluster.client().connect()) {
            cluster.start(cluster.names());
            inflate(client, 130 << 20);
            cluster.awaitAgreement();
            String follower = cluster.followers(0).get(0);
            cluster.pause(follower);
            // Enough for two snapshots on raft, and far more than bft-smart's log and the sockets' buffers hold.
            Registers.Pad pad = new Registers.Pad("0k0", "x".repeat(256 << 10));
            for (int i = 0; i < 1000; i++) {
                client.call(pad);
            }
            cluster.resume(follower);
            cluster.awaitAgreement();
            assertThat(cluster.servers.log(follower)).contains("for a snapshot", "is restored");

            cluster.kill(follower);
            cluster.start(follower);
            cluster.awaitAgreement();
        }
    }

    /** The trials' snapshots are so small that most kills come too late. These must each leave a partial file. */
    @Test
    void aLargeSnapshotThatAKillCutsShortIsIgnored() throws Exception {
        try (FaultyCluster cluster = new FaultyCluster(directory, 1, Map.of());
                Client client = cluster.client().connect()) {
            cluster.start(cluster.names());
            client.call(new Registers.Raise(List.of("0a")));
            inflate(client, 40 << 20);
            String node = cluster.followers(0).get(0);
            NodeFiles files = cluster.files(node);
            Registers.Pad pad = new Registers.Pad("0a", "x".repeat(256 << 10));
            try (BackgroundLoad load = new BackgroundLoad(1, thread -> () -> client.call(pad))) {
                files.await(NodeFiles.Step.BEGUN, () -> cluster.kill(node));
                assertThat(files.partials()).as("of the one that it wrote").isNotEmpty();
                cluster.awaitCompactionPast(node, () -> {});
            }
            cluster.start(node);
            files.await(NodeFiles.Step.PART_WRITTEN, () -> cluster.kill(node));
            assertThat(cluster.servers.log(node)).contains("for a snapshot");
            assertThat(files.partials()).as("of the one that it received").isNotEmpty();
            cluster.start(node);
            cluster.awaitAgreement();
            assertThat(client.call(new Registers.Read(List.of("0a")))).containsExactly(1L);
        }
    }

    @Test
    void aServerRefusesADirectoryThatIsInUseOrContradictsItsSettings() throws IOException {
        try (FaultyCluster cluster = new FaultyCluster(directory, 1, Map.of())) {
            cluster.start(cluster.names());
            cluster.awaitReady();
            CliCall second = CliCall.rookery("server", "--config", cluster.servers.file, "--node", "p0r0");
            second.assertFailed(
                    2,
                    "in use by process",
                    "this is process " + ProcessHandle.current().pid());

            cluster.kill(cluster.names());
            Files.move(cluster.files("p0r1").root(), directory.resolve("aside"));
            Files.move(cluster.files("p0r2").root(), cluster.files("p0r1").root());
            cluster.start("p0r1");
            assertThat(cluster.awaitExit("p0r1", 2)).contains("\"p0r1\"", "\"p0r2\"");

            Node free = LoopbackNodes.nodes(1, 1).get(0);
            Files.writeString(
                    cluster.servers.file,
                    "  p1r0: {port: " + free.port() + ", engine-port: " + free.enginePort() + "}\n",
                    StandardOpenOption.APPEND);
            cluster.start("p0r0");
            assertThat(cluster.awaitExit("p0r0", 2)).contains("partitions \"1\"", "\"2\"");

            String name = cluster.config().name();
            cluster.servers.set("name", "other");
            cluster.start("p0r0");
            assertThat(cluster.awaitExit("p0r0", 2)).contains(name, "\"other\"");
        }
    }

    private void runTrials(String engine, boolean keysMove) {
        int faults = Integer.getInteger("faults", 250);
        int trials = (faults + FAULTS_PER_TRIAL - 1) / FAULTS_PER_TRIAL;
        int each = (faults + trials - 1) / trials;
        Seeds.forEach(
                Seeds.fresh(trials),
                random -> FaultTrial.run(
                        Files.createTempDirectory(directory, engine),
                        engine,
                        keysMove,
                        plan(engine, keysMove, each, random),
                        random));
    }

    private static void inflate(Client client, int bytes) {
        int each = 64 << 10;
        client.load(
                IntStream.range(0, bytes / each).mapToObj(i -> new Registers.Inflate("0k" + i, "", each)), done -> {});
    }

    /** Where there are faults of both kinds, the last quarter may change the members, and so cuts no links. */
    private static List<Fault> plan(String engine, boolean keysMove, int count, Random random) {
        List<Fault> faults = Stream.of(Fault.values())
                .filter(FaultSoak::isPicked)
                .filter(fault -> switch (fault.kind) {
                    case CRASH, LINKS -> true;
                    case ORACLE -> keysMove;
                    case DISK, MEMBERS -> Engines.isDurable(engine);
                })
                .flatMap(fault -> Collections.nCopies(fault.weight, fault).stream())
                .toList();
        assumeThat(faults).as("the faults of -Dkinds that %s survives", engine).isNotEmpty();
        List<Fault> withoutMembers = without(Fault.Kind.MEMBERS, faults);
        List<Fault> withoutLinks = without(Fault.Kind.LINKS, faults);
        boolean hasBoth = !withoutMembers.equals(faults) && !withoutLinks.equals(faults);
        return IntStream.range(0, count)
                .mapToObj(i -> !hasBoth ? faults : i < count - count / 4 ? withoutMembers : withoutLinks)
                .map(choices -> FaultTrial.anyOf(choices, random))
                .toList();
    }

    private static List<Fault> without(Fault.Kind kind, List<Fault> faults) {
        return faults.stream().filter(fault -> fault.kind != kind).toList();
    }

    private static boolean isPicked(Fault fault) {
        List<String> words =
                List.of(System.getProperty("kinds", "").toUpperCase(Locale.ROOT).split(",", -1));
        assertThat(words)
                .as("the words of -Dkinds, each a part of a name in %s", List.of(Fault.values()))
                .allMatch(word ->
                        Stream.of(Fault.values()).anyMatch(any -> any.name().contains(word)));
        return words.stream().anyMatch(fault.name()::contains);
    }
}
