package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Ordering;
import dev.rookery.Settling;
import dev.rookery.scheduling.SchedulerKind;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Command lines that end before they reach any cluster. */
class CallsTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            demo --engine paxos           | no engine "paxos"; use bft-smart or raft.
            demo --faults malice          | no fault model "malice"; use crash or byzantine.
            demo --faults byzantine --engine raft | Byzantine mode needs the engine bft-smart
            demo --faults byzantine --replicas 3 | 3f + 1 replicas in a partition: 4, 7, 10 or 13, not 3.
            demo --faults byzantine --replicas 5 | 3f + 1 replicas
            demo --faults byzantine --placement dynamic | Byzantine mode needs static placement
            demo --faults byzantine --ordering rounds | does not protect rounds
            demo --faults byzantine --caching conservative | does not protect caches
            demo --faults byzantine --execution borrow | does not protect borrowing
            simulate kv --faults byzantine | use it with init or demo
            demo --placement fluid        | no placement "fluid"; use static or dynamic.
            demo --execution borrow --caching speculative | Borrowed objects are not cached
            demo --scheduler best         | no scheduler "best"; use auto, sequential, early, late, hybrid or balanced.
            demo --scheduler quickest     | no scheduler "quickest"
            demo --ordering skeen         | --ordering: This release has no ordering "skeen"; use timestamps or rounds.
            demo --rounds-ahead 3         | set the ordering to rounds
            demo --settling never         | use delayed-reply or delayed-execution.
            demo --cached-objects 5       | no effect while caching is off
            demo --workers 0              | 1 to 1024 workers
            demo --replicas 0             | --replicas must be between 1 and 15, not 0.
            demo --partitions -1          | --partitions must be between
            demo --seconds 0              | --seconds must be between
            demo --seconds soon           | see "rookery demo --help"
            demo --fast                   | '--fast'
            demo tpch                     | volery, or name your own class
            demo kv --graph g.txt         | --graph is for the app chirper
            demo chirper --graph nowhere  | nowhere: There is no such file
            demo chirper --directed       | no effect without --graph
            demo java.lang.String         | is not a dev.rookery.StateMachine
            demo dev.rookery.StateMachine | must be a concrete class
            demo a.B --classpath nowhere  | Cannot read "nowhere" of --classpath
            rebalance                     | no command "rookery rebalance"; use demo, init, certificate, server, status, kv,
            init somewhere                | --app
            status                        | --config
            status --config nowhere.yaml  | nowhere.yaml: There is no such file
            kv get k                      | --config
            kv --config f                 | A command is missing
            kv --config f put k           | VALUE
            kv --config f put k -hello    | put -- before an argument
            kv --config f incr k          | no command "rookery kv incr"
            kv --config f mput a 1 b      | "b" has no value
            kv --config f mput a 1 a 2    | "a" is given twice
            kv --config f keys --limit 0  | 1 to 10000 keys
            kv --config f put k \uFFFD    | use UTF-8
            kv --config f --timeout 5 pipe | "5" is not a duration
            """)
    void aWrongCallGetsOneSentenceAndStatusTwo(String args, String words) {
        CliCall call = rookery((Object[]) args.split(" "));
        call.assertFailed(2, words);
        assertThat(call.out()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "demo", "init", "server", "status", "kv", "kv scan", "member add", "backup", "restore"})
    void everyCommandHasHelp(String command) {
        CliCall call = rookery((Object[]) (command + " --help").strip().split(" "));
        assertThat(call.lines().get(0)).startsWith("Usage: rookery " + command);
    }

    @Test
    void aResultThatCannotBeWrittenIsAFailure() {
        PrintWriter closed = new PrintWriter(new StringWriter());
        closed.close();
        assertThat(Main.run(InputStream.nullInputStream(), closed, new PrintWriter(new StringWriter()), "--help"))
                .isEqualTo(1);
    }

    @Test
    void initWritesWhatWasAskedOnLoopback() {
        rookery(
                        "init",
                        directory.resolve("new"),
                        "--app",
                        "coin",
                        "--partitions",
                        10,
                        "--replicas",
                        5,
                        "--scheduler",
                        "early",
                        "--workers",
                        3,
                        "--base-port",
                        20_000,
                        "--engine",
                        "bft-smart",
                        "--faults",
                        "crash",
                        "--placement",
                        "static")
                .lines();

        ClusterConfig config = ClusterConfig.load(directory.resolve("new/cluster.yaml"));
        assertThat(config)
                .usingRecursiveComparison()
                .isEqualTo(ClusterConfig.builder()
                        .name(config.name())
                        .app("coin")
                        .engine("bft-smart")
                        .dataDirectory(directory.resolve("new/data"))
                        .scheduler(SchedulerKind.EARLY)
                        .workers(3)
                        .nodes(config.nodes())
                        .build());
        assertThat(config.partitionBound()).isEqualTo(10);
        assertThat(config.nodes())
                .hasSize(50)
                .allMatch(
                        node -> node.host().equals("127.0.0.1") && node.port() >= 20_000 && node.enginePort() < 20_100);
    }

    @Test
    void initWritesHowPartitionsWorkTogether() {
        ClusterConfig config = init(
                "--ordering=rounds",
                "--round-length=1s",
                "--rounds-ahead=7",
                "--settling=delayed-execution",
                "--caching=speculative",
                "--cached-objects=9",
                "--max-cached-size=2kB");

        assertThat(config.ordering()).isEqualTo(Ordering.rounds(Duration.ofSeconds(1), 7));
        assertThat(config.settling()).isEqualTo(Settling.DELAYED_EXECUTION);
        assertThat(config.caching()).isEqualTo(new Caching(Caching.Mode.SPECULATIVE, 9, 2000));
    }

    @Test
    void aChoiceWithoutDetailsHasTheDefaultsThatTheHelpNames() {
        ClusterConfig config = init("--ordering=rounds", "--caching=conservative");

        assertThat(config.ordering()).isEqualTo(Ordering.rounds(Duration.ofMillis(5), 2));
        assertThat(config.caching()).isEqualTo(new Caching(Caching.Mode.CONSERVATIVE, 64, 256 << 10));
    }

    @Test
    void initSaysWhatTheEnginePromisesAndGivesEachClusterItsOwnName() throws IOException {
        CliCall first = rookery("init", directory.resolve("it's one"), "--app", "kv");
        rookery("init", directory, "--app", "kv").lines();

        assertThat(first.out()).contains("/it'\\''s one/cluster.yaml' --node p0r2");
        assertThat(first.err()).contains("kept on disk");
        assertThat(Files.readString(directory.resolve("cluster.yaml"))).contains("# Data is kept on disk");
        assertThat(ClusterConfig.load(directory.resolve("cluster.yaml")).name())
                .isNotEqualTo(ClusterConfig.load(directory.resolve("it's one/cluster.yaml"))
                        .name());
    }

    @Test
    void aRefusedInitChangesNothing() throws IOException {
        rookery("init", directory, "--app", "kv", "--partitions", 17)
                .assertFailed(2, "51 nodes need more than 100 ports");
        rookery("init", directory, "--app", "kv", "--base-port", 65_531).assertFailed(2, "between 1 and 65530");
        rookery("init", directory, "--app", "kv", "--engine", "paxos").assertFailed(2, "use bft-smart or raft");
        assertThat(directory).isEmptyDirectory();

        Path file = Files.writeString(directory.resolve("cluster.yaml"), "mine");
        rookery("init", directory, "--app", "kv").assertFailed(2, "already exists");
        rookery("init", file.resolve("below"), "--app", "kv").assertFailed(1, "Cannot write");
        assertThat(file).hasContent("mine");
    }

    @Test
    void settingsThatDoNotFitTheCallAreRefused() throws IOException {
        Path file = new Servers(directory, 1, 3).file;
        String text = Files.readString(file);
        rookery("server", "--config", file, "--node", "o0").assertFailed(2, "p0r0, p0r1, p0r2");

        Files.writeString(file, text.replace("engine: raft", "engine: paxos"));
        rookery("server", "--config", file, "--node", "p0r0").assertFailed(2, "use bft-smart");
        Files.writeString(file, text.replace("app: kv", ""));
        rookery("server", "--config", file, "--node", "p0r0").assertFailed(2, "names no service");
        Files.writeString(file, text.replace("app: kv", "app: coin"));
        rookery("kv", "--config", file, "get", "k").assertFailed(2, "runs coin");
        Files.writeString(file, text.replace("version", "verison"));
        rookery("status", "--config", file).assertFailed(2, file + ":2: ", "the nearest is \"version\"");
    }

    private ClusterConfig init(String... options) {
        rookery(Stream.concat(Stream.of("init", directory, "--app", "kv"), Stream.of(options))
                        .toArray())
                .lines();
        return ClusterConfig.load(directory.resolve("cluster.yaml"));
    }

    @Test
    void aSchemaIsPrintedAndAReleaseIsCheckedAgainstIt() throws IOException {
        Path file = Files.write(
                directory.resolve("kv.schema"), rookery("schema", "kv").lines());

        assertThat(rookery("schema", "kv", "--after", file).lines())
                .singleElement()
                .asString()
                .contains("can follow");
        CliCall other = rookery("schema", "coin", "--after", file);
        assertThat(other.status()).isOne();
        assertThat(other.out()).contains("is gone");
    }
}
