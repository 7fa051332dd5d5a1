package dev.rookery.internal.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.Command;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.json.JsonService;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class HttpRoutesTest {
    private static final Semaphore CONSTRUCTORS = new Semaphore(0);
    private static final String PADDING = " ".repeat(20_000);

    record Parsed(boolean waits) implements Command<Void> {
        Parsed {
            if (waits) {
                CONSTRUCTORS.acquireUninterruptibly();
            }
        }
    }

    static final class Service extends StateMachine {
        Service() {
            onVoid(Parsed.class, parsed -> {});
        }
    }

    private final List<Thread> threads = new ArrayList<>();
    private final HttpRoutes routes =
            new HttpRoutes(new JsonService(new Service()), 1 << 20, true, this::start, (caller, command) -> null);

    @Test
    void onlyTwoLargeBodiesAreParsedAtOnceAndSmallOnesDoNotWait() {
        List<CompletableFuture<HttpReply>> large = new ArrayList<>();
        try {
            assertThat(post("[]" + PADDING).join().status().code()).isEqualTo(400);
            threads.clear();
            for (int count = 0; count < 3; count++) {
                large.add(post("{\"waits\":true}" + PADDING));
            }
            await().until(() -> CONSTRUCTORS.getQueueLength() >= 2
                    && threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING));

            assertThat(post("{}").join().status().code()).isEqualTo(200);
            assertThat(CONSTRUCTORS.getQueueLength()).isEqualTo(2);
        } finally {
            CONSTRUCTORS.release(large.size());
        }
        assertThat(large).allMatch(reply -> reply.join().status().code() == 200);
    }

    private CompletableFuture<HttpReply> post(String json) {
        HttpRequest head =
                new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, HttpRoutes.COMMANDS + "Parsed");
        head.headers().set("Content-Type", "application/json");
        return routes.answer(new HttpCall(head, ByteSlice.of(json.getBytes(UTF_8)), null));
    }

    private void start(Runnable task) {
        Thread thread = new Thread(task);
        threads.add(thread);
        thread.start();
    }
}
