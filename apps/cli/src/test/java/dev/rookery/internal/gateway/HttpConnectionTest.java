package dev.rookery.internal.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.internal.json.JsonService;
import dev.rookery.internal.json.Shop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A connection and its routes, on a virtual clock and with no cluster. */
@SuppressWarnings("FutureReturnValueIgnored") // An embedded channel closes at once.
class HttpConnectionTest {
    private static final JsonService SHOP = new JsonService(new Shop());
    private static final int MAX_BODY_BYTES = 100;
    private static final int BUDGET_BYTES = 300;
    private static final String LARGE_TEXT = "x".repeat(5000);
    private static final String START = "POST /v1/commands/Pay HTTP/1.1\r\nContent-Type: application/json\r\n";

    private final List<Command<?>> sent = new ArrayList<>();
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final List<EmbeddedChannel> channels = new ArrayList<>();
    private final BufferBudget budget = new BufferBudget(BUDGET_BYTES);
    private boolean hasThreads = true;
    private final HttpRoutes routes = new HttpRoutes(SHOP, 1000, true, this::queue, (caller, command) -> send(command));
    private final EmbeddedChannel channel = connect();

    @AfterEach
    void everyByteIsReturnedToTheBudget() {
        channels.forEach(EmbeddedChannel::close);
        replies(channel);
        budget.add(BUDGET_BYTES);
        assertThat(budget.isExceeded()).isFalse();
        budget.add(1);
        assertThat(budget.isExceeded()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Origin: https://shop.example      | 403 | web pages
            Origin: null                      | 403 | web pages
            Sec-Fetch-Site: same-origin       | 403 | web pages
            Host: rebound.example:8080        | 403 | Host
            Host: 127.0.0.1.example           | 403 | Host
            Idempotency-Key: 1                | 400 | Idempotency-Key
            Transfer-Encoding: gzip           | 400 | not-run
            Content-Length: 1                 | 400 | not valid HTTP
            """)
    void aRequestWithThisHeaderNeverRuns(String header, int status, String words) {
        assertThat(exchange(pay("a", header + "\r\n")))
                .startsWith("HTTP/1.1 " + status)
                .contains(words, "\"mayHaveRun\":false");
        assertThat(sent).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            application/json | text/plain                        | 415
            application/json | application/json; charset=utf-16  | 415
            POST             | GET                               | 405
            POST             | OPTIONS                           | 405
            /Pay             | /Pay?cents=1                      | 404
            /Pay             | /Pay#x                            | 404
            /Pay             | /%zz                              | 404
            /Pay             | /rookery.Load                     | 404
            "a"              | "\u00ff"                          | 400
            "account":"a"    | "cents":12345                     | 400
            """)
    void aRequestWithThisChangeNeverRuns(String part, String replacement, int status) {
        assertThat(exchange(pay("a", "").replace(part, replacement)))
                .startsWith("HTTP/1.1 " + status)
                .contains("\"outcome\":\"not-run\"")
                .doesNotContainIgnoringCase("access-control");
        assertThat(sent).isEmpty();
        assertThat(exchange(pay("a", "Host: [::1]:80\r\nSec-Fetch-Mode: cors\r\n")))
                .startsWith("HTTP/1.1 200");
    }

    @Test
    void theStatusTellsWhetherTheCommandMayHaveRun() {
        assertThat(exchange(pay("down", ""))).startsWith("HTTP/1.1 503").contains("\"not-run\",\"mayHaveRun\":false");
        assertThat(exchange(pay("lost", ""))).startsWith("HTTP/1.1 504").contains("\"unknown\",\"mayHaveRun\":true");
        assertThat(exchange(pay("bug", ""))).startsWith("HTTP/1.1 500").contains("\"unknown\",\"mayHaveRun\":true");
        hasThreads = false;
        assertThat(exchange(pay("a", ""))).startsWith("HTTP/1.1 503").contains("too many open calls");
    }

    @Test
    void pipelinedRequestsRunOneAtATimeUpToALimit() {
        String empty = START.replace("Pay", "Get") + "\r\n";
        write(channel, pay("a", "") + pay("b", "") + empty.repeat(40));

        assertThat(tasks).hasSize(1);
        assertThat(channel.config().isAutoRead()).isFalse();
        assertThat(replies(channel))
                .containsSubsequence("{\"result\":\"1\"}", "{\"result\":\"2\"}", "503", "connection: close");
        assertThat(sent).hasSize(33).startsWith(new Shop.Pay("a", 0), new Shop.Pay("b", 0));
    }

    @Test
    void aBodyMayComeInChunksAfterAnInterimReply() {
        assertThat(exchange(START + "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\nConnection: close\r\n\r\n"))
                .isEqualTo("HTTP/1.1 100 Continue\r\n\r\n");

        assertThat(exchange("b\r\n{\"account\":\r\n4\r\n\"a\"}\r\n0\r\n\r\n" + pay("b", "")))
                .startsWith("HTTP/1.1 200");
        assertThat(sent).containsExactly(new Shop.Pay("a", 0));
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void oversizedRequestsAreRefusedBeforeTheyEnd() {
        Map.of(
                        START + "Content-Length: 101\r\nExpect: 100-continue\r\n\r\n", "413",
                        START + "Transfer-Encoding: chunked\r\n\r\nffff\r\n" + "x".repeat(101), "413",
                        START + "X: " + "x".repeat(17_000), "431",
                        "GET /" + "x".repeat(5000), "414")
                .forEach((request, status) -> {
                    EmbeddedChannel other = connect();
                    write(other, request);
                    assertThat(replies(other)).startsWith("HTTP/1.1 " + status);
                    pass(other, 2);
                    assertThat(other.isOpen()).isFalse();
                });
    }

    @Test
    void allConnectionsShareOneBudgetForBodies() {
        for (int count = 0; count < 3; count++) {
            write(connect(), START + "Content-Length: 100\r\n\r\n" + " ".repeat(99));
        }

        assertThat(exchange(pay("a", ""))).startsWith("HTTP/1.1 503").contains("too many bytes");
        assertThat(sent).isEmpty();
    }

    @Test
    void aLargeReplyIsDroppedWhileSlowReadersFillTheBudget() {
        String get = pay("large", "").replace("/Pay", "/Get");
        EmbeddedChannel slow = connect();
        slow.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void flush(ChannelHandlerContext context) {
                // This client takes no reply.
            }
        });
        EmbeddedChannel failing = connect();
        EmbeddedChannel small = connect();
        write(slow, get);
        write(channel, get);
        write(failing, pay("long error", ""));
        write(small, pay("a", ""));

        assertThat(replies(slow)).isEmpty();
        assertThat(replies(channel))
                .startsWith("HTTP/1.1 500")
                .contains("\"mayHaveRun\":true", "has run, but its result was dropped")
                .hasSizeLessThan(1000);
        assertThat(replies(failing)).contains("\"mayHaveRun\":true", "of status 504, was dropped");
        assertThat(replies(small)).startsWith("HTTP/1.1 200");

        slow.close();
        assertThat(exchange(get)).startsWith("HTTP/1.1 200").contains(LARGE_TEXT);
    }

    @Test
    void aSlowClientIsClosedButASlowCallIsNot() {
        write(channel, pay("a", ""));
        pass(channel, 10 * HttpConnection.PATIENCE_SECONDS);
        assertThat(replies(channel)).startsWith("HTTP/1.1 200");

        pass(channel, HttpConnection.PATIENCE_SECONDS - 1);
        write(channel, START);
        assertThat(channel.isOpen()).isTrue();
        pass(channel, 1);
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void requestsThatWaitAreDroppedWithTheirConnection() {
        write(channel, pay("a", "") + pay("b", ""));
        channel.close();

        assertThat(replies(channel)).isEmpty();
        assertThat(sent).containsExactly(new Shop.Pay("a", 0));
    }

    private static String pay(String account, String headers) {
        String body = "{\"account\":\"" + account + "\"}";
        return START + headers + "Content-Length: " + body.length() + "\r\n\r\n" + body;
    }

    private Object send(Command<?> command) {
        sent.add(command);
        return switch (command instanceof Shop.Pay pay ? pay.account() : "") {
            case "down" -> throw new NotRunException("down");
            case "lost" -> throw new OutcomeUnknownException("lost");
            case "bug" -> throw new IllegalStateException("This test expects the error.");
            case "long error" -> throw new OutcomeUnknownException(LARGE_TEXT);
            case "" -> command.equals(new Shop.Get("large")) ? LARGE_TEXT : "";
            default -> (long) sent.size();
        };
    }

    private void queue(Runnable task) {
        if (!hasThreads) {
            throw new RejectedExecutionException();
        }
        tasks.add(task);
    }

    private EmbeddedChannel connect() {
        EmbeddedChannel connection = new EmbeddedChannel();
        connection.freezeTime();
        HttpConnection.serve(connection, MAX_BODY_BYTES, budget, routes::answer);
        channels.add(connection);
        return connection;
    }

    private String exchange(String request) {
        write(channel, request);
        return replies(channel);
    }

    private static void write(EmbeddedChannel connection, String bytes) {
        connection.writeInbound(Unpooled.copiedBuffer(bytes, ISO_8859_1));
    }

    private static void pass(EmbeddedChannel connection, long seconds) {
        connection.advanceTimeBy(seconds, TimeUnit.SECONDS);
        connection.runPendingTasks();
    }

    private String replies(EmbeddedChannel connection) {
        for (connection.runPendingTasks(); !tasks.isEmpty(); connection.runPendingTasks()) {
            tasks.remove().run();
        }
        StringBuilder text = new StringBuilder();
        for (ByteBuf part = connection.readOutbound(); part != null; part = connection.readOutbound()) {
            text.append(part.toString(ISO_8859_1));
            part.release();
        }
        return text.toString();
    }
}
