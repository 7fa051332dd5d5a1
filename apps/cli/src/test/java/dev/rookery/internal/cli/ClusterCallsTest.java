package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static dev.rookery.internal.cli.Servers.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that call a cluster, on two partitions of three servers. Each test leaves all of them up. */
class ClusterCallsTest {
    @TempDir
    static Path directory;

    private static Servers servers;

    @BeforeAll
    static void start() throws IOException {
        servers = new Servers(directory, 2, 3);
        servers.startAllHere();
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @Test
    void statusShowsEveryNodeAndOneLeaderForEachPartition() {
        JsonNode nodes = servers.awaitAgreement().get("nodes");
        assertThat(nodes.findValuesAsText("name")).containsExactly("p0r0", "p0r1", "p0r2", "p1r0", "p1r1", "p1r2");
        assertThat(nodes.get(0).fieldNames())
                .toIterable()
                .contains("name", "partition", "up", "leader", "position", "digest", "standby", "repairing");
        assertThat(nodes.findValuesAsText("activeBuild"))
                .hasSize(6)
                .containsOnly(nodes.get(0).get("build").textValue());
        // A busy machine may be between two leaders.
        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(servers.status()
                            .json()
                            .get("nodes")
                            .valueStream()
                            .filter(node -> node.get("leader").booleanValue())
                            .map(node -> node.get("partition").intValue()))
                    .containsExactly(0, 1);
            assertThat(rookery("status", "--config", servers.file).out())
                    .containsPattern("(?s)^NODE.*\nPARTITION.*\nEpoch 0")
                    .containsPattern("p1r\\d +leader +\\d+ +\\w+");
        });
    }

    @Test
    void eachKvCommandPrintsItsResult() {
        assertThat(kv("get", "a")).containsExactly("null");
        assertThat(kv("put", "a", "@" + servers.file)).containsExactly("null");
        assertThat(kv("put", "a", "--", "--größe")).containsExactly("@" + servers.file);
        assertThat(kv("append", "a", "!")).containsExactly("--größe!");
        assertThat(kv("create", "a", "new")).containsExactly("false");
        assertThat(kv("mput", "a", "1", "b", "2")).isEmpty();
        assertThat(kv("cas", "a", "1", "3")).containsExactly("true");
        assertThat(kv("swap", "a", "b")).containsExactly("2", "3");
        assertThat(kv("delete", "a")).containsExactly("2");
        assertThat(kv("mget", "a", "b", "--json")).containsExactly("{\"id\":null,\"ok\":true,\"value\":[null,\"3\"]}");
        assertThat(kv("put-rows", "t", "z", "26", "x", "24", "y", "25", "w", "23"))
                .isEmpty();
        assertThat(kv("delete-rows", "t", "y")).isEmpty();
        assertThat(kv("scan", "t", "--from", "x")).containsExactly("x\t24", "z\t26");
        assertThat(kv("scan", "t", "--to", "z", "--limit", "1")).containsExactly("w\t23");
    }

    @Test
    void keysComeInPagesFromAllPartitions() {
        kv("mput", "~d", "", "~b", "", "~a", "", "~e", "");
        kv("put-rows", "~c", "row", "");
        kv("delete", "~e");

        CliCall first = rookery("kv", "--config", servers.file, "keys", "--after", "~", "--limit", 3);
        assertThat(first.lines()).containsExactly("~a", "~b", "~c");
        assertThat(first.err()).contains("--after");
        CliCall last = rookery("kv", "--config", servers.file, "keys", "--after", "~c", "--json");
        assertThat(last.lines()).containsExactly("{\"id\":null,\"ok\":true,\"value\":[\"~d\"]}");
        assertThat(last.err()).isEmpty();

        kv("mput", "~b1", "", "~b2", "");
        assertThat(rookery("kv", "--config", servers.file, "keys", "--prefix", "~b")
                        .lines())
                .containsExactly("~b", "~b1", "~b2");
        assertThat(rookery("kv", "--config", servers.file, "keys", "--prefix", "~b", "--after", "~b1")
                        .lines())
                .containsExactly("~b2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            "op":"get","key":"A"                            | "1"       | ["1",null]
            "op":"put","key":"A","value":"2"                | "1"       | ["2",null]
            "op":"delete","key":"A"                         | "1"       | [null,null]
            "op":"append","key":"A","value":"2"             | "12"      | ["12",null]
            "op":"cas","key":"A","expect":"0","value":"2"   | false     | ["1",null]
            "op":"cas","key":"B","expect":null,"value":"2"  | true      | ["1","2"]
            "op":"mget","keys":["B","A"]                    | [null,"1"] | ["1",null]
            "op":"mput","entries":{"A":"2","B":"3"}         | null      | ["2","3"]
            "op":"swap","keys":["A","B"]                    | [null,"1"] | [null,"1"]
            """)
    void eachPipeOperationHasItsAnswerAndItsEffect(String request, String value, String after) {
        kv("put", "A", "1");
        kv("delete", "B");
        assertThat(pipe("{\"id\":1," + request + "}").lines())
                .containsExactly("{\"id\":1,\"ok\":true,\"value\":" + value + "}");
        assertThat(CliCall.parse(kv("mget", "A", "B", "--json").get(0)).get("value"))
                .isEqualTo(CliCall.parse(after));
    }

    @Test
    void aCommandOverTheLimitChangesNothing() {
        CliCall pipe = pipe("{\"id\":1,\"op\":\"put\",\"key\":\"huge\",\"value\":\"" + "x".repeat(1 << 20) + "\"}");
        assertThat(pipe.status()).isEqualTo(1);
        assertThat(pipe.out()).contains("over the limit", "\"mayHaveRun\":false");
        assertThat(kv("get", "huge")).containsExactly("null");
    }

    @Test
    void aFileOfAnotherClusterIsRefusedWithBothNames() throws IOException {
        String name = servers.config().name();
        Path other = Files.writeString(
                directory.resolve("other.yaml"), Files.readString(servers.file).replace(name, "elsewhere"));

        rookery("kv", "--config", other, "put", "stray", "1").assertFailed(1, name, "elsewhere");
        CliCall status = rookery("status", "--config", other);
        status.assertFailed(1, "Partition 0 cannot serve");
        assertThat(status.out()).contains(name, "elsewhere");
        assertThat(kv("get", "stray")).containsExactly("null");
    }

    @Test
    void everyRequestOfAPipeRunsOnceThoughALeaderStops() throws Exception {
        List<String> keys =
                IntStream.range(0, 8).mapToObj(number -> "log" + number).toList();
        String leader = servers.awaitAgreement()
                .get("nodes")
                .valueStream()
                .filter(node -> node.get("leader").booleanValue())
                .findFirst()
                .orElseThrow()
                .get("name")
                .textValue();
        Process pipe = servers.rookery("pipe", "kv", "--config", servers.file.toString(), "pipe");
        AtomicInteger sent = new AtomicInteger();
        AtomicBoolean enough = new AtomicBoolean();
        Semaphore window = new Semaphore(32);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    try (PrintWriter requests = new PrintWriter(pipe.getOutputStream(), true, UTF_8)) {
                        while (!enough.get()) {
                            window.acquireUninterruptibly();
                            int id = sent.getAndIncrement();
                            // Swaps move whole logs between partitions, so every mark must still be in exactly one.
                            requests.println(
                                    id % 4 == 0
                                            ? "{\"id\":%d,\"op\":\"swap\",\"keys\":[\"%s\",\"%s\"]}"
                                                    .formatted(id, keys.get(id % 7), keys.get(7))
                                            : "{\"id\":%d,\"op\":\"append\",\"key\":\"%s\",\"value\":\"%d,\"}"
                                                    .formatted(id, keys.get(id % 7), id));
                        }
                    }
                },
                task -> new Thread(task).start());

        List<Integer> answered = new ArrayList<>();
        try (BufferedReader answers = pipe.inputReader(UTF_8)) {
            for (String line = answers.readLine(); line != null; line = answers.readLine()) {
                JsonNode answer = CliCall.parse(line);
                assertThat(answer.get("ok").booleanValue()).as(line).isTrue();
                answered.add(answer.get("id").intValue());
                window.release();
                if (answered.size() == 500) {
                    servers.kill(leader);
                } else if (answered.size() == 1000) {
                    CliCall status = await().atMost(PATIENCE).until(servers::status, call -> call.status() == 0);
                    assertThat(status.json()
                                    .get("nodes")
                                    .valueStream()
                                    .filter(node -> !node.get("up").booleanValue())
                                    .map(node -> node.get("name").textValue()))
                            .containsExactly(leader);
                    servers.startHere(leader);
                } else if (answered.size() == 2000) {
                    enough.set(true);
                }
            }
        } finally {
            enough.set(true);
            window.release();
            writer.join();
        }

        assertThat(pipe.waitFor()).as(servers.log("pipe")).isZero();
        List<Integer> ids = IntStream.range(0, sent.get()).boxed().toList();
        assertThat(answered.stream().sorted().toList()).isEqualTo(ids);
        String logs = String.join(
                        "", kv(Stream.concat(Stream.of("mget"), keys.stream()).toArray()))
                .replace("null", "");
        assertThat(Arrays.stream(logs.split(",")).map(Integer::valueOf).sorted().toList())
                .isEqualTo(ids.stream().filter(id -> id % 4 != 0).toList());
        servers.awaitAgreement();
    }

    /** The small results come first, so that the client expects no large ones and opens all those calls at once. */
    @Test
    void aPipeReadsFarMoreThanItsHeapHolds() throws Exception {
        String value = "x".repeat(500_000);
        kv("put", "large", value);
        String get = "{\"op\":\"get\",\"key\":\"%s\"}\n";
        Path requests = Files.writeString(
                directory.resolve("requests"),
                get.formatted("absent").repeat(1000) + get.formatted("large").repeat(300));

        Process pipe = servers.rookery("reads", List.of("-Xmx48m"), "kv", "--config", servers.file.toString(), "pipe");
        try (OutputStream in = pipe.getOutputStream()) {
            Files.copy(requests, in);
        }

        try (BufferedReader answers = pipe.inputReader(UTF_8)) {
            assertThat(answers.lines()
                            .filter(line -> line.length() > value.length())
                            .count())
                    .isEqualTo(300);
        }
        assertThat(pipe.waitFor()).as(servers.log("reads")).isZero();
    }

    private static List<String> kv(Object... args) {
        return rookery(Stream.concat(Stream.of("kv", "--config", servers.file), Arrays.stream(args))
                        .toArray())
                .lines();
    }

    private static CliCall pipe(String input) {
        return CliCall.withInput(input, "kv", "--config", servers.file, "pipe");
    }
}
