package dev.rookery.benchmarks.load;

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
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PutLoadTest {
    private static final int KEYS = 50;

    private final Map<String, byte[]> map = new ConcurrentHashMap<>();

    private final class MapClient implements StoreClient {
        private final BiFunction<String, byte[], CompletableFuture<?>> put;
        private final boolean replyDriven;

        MapClient(boolean replyDriven, BiFunction<String, byte[], CompletableFuture<?>> put) {
            this.put = put;
            this.replyDriven = replyDriven;
        }

        @Override
        public CompletableFuture<?> put(String key, byte[] value) {
            return put.apply(key, value);
        }

        @Override
        public CompletableFuture<byte[]> get(String key) {
            return CompletableFuture.completedFuture(map.getOrDefault(key, new byte[0]));
        }

        @Override
        public boolean takesPutsFromReplies() {
            return replyDriven;
        }
    }

    private StoreClient sound() {
        return new MapClient(false, (key, value) -> CompletableFuture.completedFuture(map.put(key, value)));
    }

    @Test
    void itWritesValuesOfTheGivenSizeToABoundedSetOfKeys() throws Exception {
        PutLoad load = new PutLoad(List.of(sound(), sound()), KEYS, 100);

        load.fill();
        assertThat(map).hasSize(KEYS);
        assertThat(load.run(8, Duration.ofMillis(20))).isPositive();
        load.requireWritesToLast();

        assertThat(map).hasSize(KEYS);
        assertThat(map.values()).allMatch(value -> value.length == 100);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itKeepsItsWindowFullAndStopsAtAFailedWrite(boolean replyDriven) {
        List<CompletableFuture<String>> sent = new CopyOnWriteArrayList<>();
        StoreClient silent = new MapClient(replyDriven, (key, value) -> {
            CompletableFuture<String> answer = new CompletableFuture<>();
            sent.add(answer);
            return answer;
        });
        CompletableFuture<Throwable> end = CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> new PutLoad(List.of(silent), KEYS, 10).run(3, Duration.ofDays(1))));

        await().until(() -> sent.size() == 3);
        sent.get(1).complete(null);
        await().until(() -> sent.size() == 4);
        sent.get(0).completeExceptionally(new IOException("No quorum."));

        assertThat(end.join()).isInstanceOf(BenchmarkFailedException.class).hasMessageContaining("No quorum.");
        assertThat(sent).hasSize(4);
    }

    @Test
    void aStoreThatKeepsNothingIsFoundOut() {
        StoreClient forgetful = new MapClient(false, (key, value) -> CompletableFuture.completedFuture(null));

        assertThatThrownBy(new PutLoad(List.of(forgetful), KEYS, 100)::requireWritesToLast)
                .hasMessageContaining("lost a write");
    }
}
