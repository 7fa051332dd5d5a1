package dev.rookery.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class PutLoadTest {
    private final Map<String, String> map = new ConcurrentHashMap<>();
    private final StoreClient sound = (key, value) -> CompletableFuture.completedFuture(map.put(key, value));

    @Test
    void itWritesValuesOfTheGivenSizeToABoundedSetOfKeys() throws Exception {
        PutLoad load = new PutLoad(List.of(sound, sound), 100);

        while (map.size() < PutLoad.KEYS) {
            assertThat(load.run(8, Duration.ofMillis(20))).isPositive();
        }
        load.run(8, Duration.ofMillis(20));
        load.requireWritesToLast();

        assertThat(map).hasSize(PutLoad.KEYS);
        assertThat(map.values()).allMatch(value -> value.getBytes(UTF_8).length == 100);
    }

    @Test
    void itKeepsItsWindowFullAndStopsAtAFailedWrite() {
        List<CompletableFuture<String>> sent = new CopyOnWriteArrayList<>();
        AtomicReference<Thread> sender = new AtomicReference<>();
        StoreClient silent = (key, value) -> {
            CompletableFuture<String> answer = new CompletableFuture<>();
            sender.set(Thread.currentThread());
            sent.add(answer);
            return answer;
        };
        CompletableFuture<Throwable> end = CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> new PutLoad(List.of(silent), 10).run(3, Duration.ofDays(1))));

        await().until(() -> sent.size() == 3 && sender.get().getState() == Thread.State.TIMED_WAITING);
        sent.get(1).complete(null);
        await().until(() -> sent.size() == 4 && sender.get().getState() == Thread.State.TIMED_WAITING);
        sent.get(0).completeExceptionally(new IOException("No quorum."));

        assertThat(end.join()).isInstanceOf(BenchmarkFailedException.class).hasMessageContaining("No quorum.");
        assertThat(sent).hasSize(4);
    }

    @Test
    void aWrongAnswerToTheLastWriteFailsTheRun() {
        PutLoad load = new PutLoad(List.of((key, value) -> CompletableFuture.completedFuture("short")), 100);

        assertThatThrownBy(() -> load.run(1, Duration.ZERO)).hasMessageContaining("never written");
    }

    @Test
    void aStoreThatKeepsNothingIsFoundOut() {
        PutLoad load = new PutLoad(List.of((key, value) -> CompletableFuture.completedFuture(null)), 100);

        assertThatThrownBy(load::requireWritesToLast).hasMessageContaining("lost a write");
    }
}
