package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Command;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.RookeryException;
import dev.rookery.apps.kv.KeyValueStore;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintWriter;
import java.io.SequenceInputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The pipe's reading and writing, against a fake cluster. */
class KvPipeTest {
    private static final String GET = "{\"id\":7,\"op\":\"get\",\"key\":\"k\"}";
    private static final int MAX_COMMAND_BYTES = 20_000;

    private final List<Command<?>> sent = new CopyOnWriteArrayList<>();
    private final StringWriter out = new StringWriter();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            get k                                               | null | not one JSON value
            {"id":1,"op":"get","key":"k"} {}                    | null | (Trailing token); write each request as one JSON object
            // note                                             | null | (Unexpected character ('/' (code 47))); write
            {"id":1,                                            | null | end it with a line feed
            {"id":1,"op":"get","key":"a","key":"b"}             | null | Duplicate
            [1]                                                 | null | must be a JSON object
            {"id":1}                                            | 1    | lacks "op"
            {"id":1,"op":"incr","key":"k"}                      | 1    | use get, put, delete
            {"id":1,"op":"get","key":5}                         | 1    | "key" must be a string
            {"id":1,"op":"put","key":"k","value":null}          | 1    | "value" must be a string
            {"id":1,"op":"put","key":"k","value":"v","expect":""} | 1  | takes no "expect"
            {"id":1,"op":"cas","key":"k","value":"v"}           | 1    | lacks "expect"
            {"id":1,"op":"mget","keys":["a",null]}              | 1    | list of strings
            {"id":1,"op":"mput","entries":{"a":1}}              | 1    | values are strings
            {"id":1,"op":"swap","keys":["a"]}                   | 1    | exactly two keys
            """)
    void aBadLineIsAnsweredAndHarmsNoOther(String line, String id, String words) {
        assertRefusedBeforeAGoodLine(line.getBytes(UTF_8), id, words);
    }

    @Test
    void aLineThatIsNotUtf8IsRefused() {
        assertRefusedBeforeAGoodLine(
                "{\"op\":\"get\",\"key\":\"é\"}".getBytes(StandardCharsets.ISO_8859_1), "null", "not in UTF-8");
    }

    @Test
    void aLineThatIsTooDeepIsRefused() {
        assertRefusedBeforeAGoodLine("[".repeat(50_000).getBytes(UTF_8), "null", "nesting depth); write");
    }

    @Test
    void aLineThatIsTooLongIsRefusedUnderItsId() {
        String line = "{\"op\":\"put\",\"id\":\"big\",\"key\":\"k\",\"value\":\"" + "x".repeat(20 * MAX_COMMAND_BYTES)
                + "\"}";
        assertRefusedBeforeAGoodLine(line.getBytes(UTF_8), "\"big\"", "over 120000 bytes");
    }

    @Test
    void blankLinesAByteOrderMarkAndWindowsLineEndsAreTaken() {
        pipe(this::answerAtOnce).run(input("\uFEFF" + GET + "\r\n\r\n  \n" + GET));
        assertThat(out.toString().lines())
                .containsExactly("{\"id\":7,\"ok\":true,\"value\":null}", "{\"id\":7,\"ok\":true,\"value\":null}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"\"a\"", "123456789012345678901234567890", "1.10", "null", "{\"client\":[1,2]}", "\"\\uD83D\""})
    void anIdComesBackAsItWas(String id) {
        pipe(this::answerAtOnce).run(input(GET.replace("7", id)));
        assertThat(out.toString()).startsWith("{\"id\":" + id + ",\"ok\":true");
    }

    @Test
    void aFailureTellsWhetherTheRequestMayHaveRun() {
        Iterator<RookeryException> failures = List.of(new NotRunException("No."), new OutcomeUnknownException("Maybe."))
                .iterator();
        assertThatThrownBy(() -> pipe(command -> CompletableFuture.failedFuture(failures.next()))
                        .run(input(GET + "\n" + GET)))
                .isInstanceOf(CliException.class)
                .hasMessageStartingWith("2 of the requests failed");
        assertThat(out.toString().lines())
                .containsExactly(
                        "{\"id\":7,\"ok\":false,\"error\":\"No.\",\"mayHaveRun\":false}",
                        "{\"id\":7,\"ok\":false,\"error\":\"Maybe.\",\"mayHaveRun\":true}");
    }

    @Test
    void anAnswerIsFlushedWhileEarlierRequestsAndTheInputAreStillOpen() throws IOException {
        CompletableFuture<String> slow = new CompletableFuture<>();
        Iterator<CompletableFuture<String>> calls =
                List.of(slow, CompletableFuture.completedFuture("fast")).iterator();
        KvPipe pipe = new KvPipe(
                (command, writer) -> calls.next(), MAX_COMMAND_BYTES, new PrintWriter(new BufferedWriter(out)));
        CompletableFuture<Void> run;
        try (PipedOutputStream requests = new PipedOutputStream()) {
            InputStream in = new PipedInputStream(requests);
            run = inBackground(() -> pipe.run(in));
            requests.write((GET + "\n" + GET + "\n").getBytes(UTF_8));
            requests.flush();
            await().atMost(Servers.PATIENCE).until(() -> out.toString().contains("fast"));
        }
        assertThat(run).isNotDone();
        slow.complete("slow");
        run.join();
        assertThat(out.toString()).contains("slow");
    }

    @Test
    void unansweredRequestsHoldBackTheInput() {
        CompletableFuture<String> answer = new CompletableFuture<>();
        AtomicInteger calls = new AtomicInteger();
        KvPipe pipe = pipe(command -> {
            calls.incrementAndGet();
            return answer;
        });
        Thread reader = new Thread(() -> pipe.run(input((GET + "\n").repeat(2 * KvPipe.MAX_OPEN_REQUESTS))));
        reader.start();

        await().atMost(Servers.PATIENCE)
                .until(() -> calls.get() >= KvPipe.MAX_OPEN_REQUESTS && reader.getState() == Thread.State.WAITING);
        assertThat(calls).hasValue(KvPipe.MAX_OPEN_REQUESTS);
        answer.complete("v");
        await().atMost(Servers.PATIENCE).until(() -> !reader.isAlive());
        assertThat(out.toString()).hasLineCount(2 * KvPipe.MAX_OPEN_REQUESTS);
    }

    @Test
    void aClosedOutputStopsTheSending() {
        PrintWriter closed = new PrintWriter(out);
        closed.close();
        AtomicInteger calls = new AtomicInteger();
        KvPipe pipe = new KvPipe(
                (command, writer) -> CompletableFuture.completedFuture(calls.incrementAndGet()),
                MAX_COMMAND_BYTES,
                closed);

        assertThatThrownBy(() -> pipe.run(input((GET + "\n").repeat(4 * KvPipe.MAX_OPEN_REQUESTS))))
                .hasMessageContaining("Standard output was closed");
        assertThat(calls).hasValueLessThan(3 * KvPipe.MAX_OPEN_REQUESTS);
    }

    private void assertRefusedBeforeAGoodLine(byte[] line, String id, String words) {
        InputStream in = new SequenceInputStream(new ByteArrayInputStream(line), input("\n" + GET + "\n"));
        assertThatThrownBy(() -> pipe(this::answerAtOnce).run(in))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("line 1: ");

        List<String> answers = out.toString().lines().toList();
        assertThat(answers).hasSize(2).endsWith("{\"id\":7,\"ok\":true,\"value\":null}");
        assertThat(answers.get(0))
                .startsWith("{\"id\":" + id + ",\"ok\":false,")
                .endsWith("\"mayHaveRun\":false}");
        assertThat(CliCall.parse(answers.get(0)).get("error").textValue()).contains(words);
        assertThat(sent).containsExactly(new KeyValueStore.Get("k"));
    }

    private CompletableFuture<?> answerAtOnce(Command<?> command) {
        sent.add(command);
        return CompletableFuture.completedFuture(null);
    }

    private KvPipe pipe(Function<Command<?>, CompletableFuture<?>> cluster) {
        return new KvPipe((command, writer) -> cluster.apply(command), MAX_COMMAND_BYTES, new PrintWriter(out));
    }

    private static CompletableFuture<Void> inBackground(Runnable task) {
        return CompletableFuture.runAsync(task, runnable -> new Thread(runnable).start());
    }

    private static InputStream input(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
