package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.netty.LoopbackNodes;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClosingTest {
    @Test
    void closingCompletesOpenCallsThoughTheCallbackOfOneWaitsForAnother() {
        Client client = Client.connect(
                ClusterConfig.builder().nodes(LoopbackNodes.nodes(1, 1)).build());
        CompletableFuture<Long> first = client.submit(new Counters.Get("a"));
        CompletableFuture<Long> second = client.submit(new Counters.Get("b"));
        CompletableFuture<Boolean> waiting = first.handle(
                (value, failure) -> second.handle((other, alsoFailed) -> alsoFailed instanceof NotRunException)
                        .join());

        client.close();

        assertThat(second).isCompletedExceptionally();
        assertThat(waiting.join()).isTrue();
    }

    @Test
    void everyCallThatRacesWithTheClosingEnds() throws InterruptedException {
        Client client = Client.builder(
                        ClusterConfig.builder().nodes(LoopbackNodes.nodes(1, 1)).build())
                .timeout(Clusters.PATIENCE.multipliedBy(2))
                .connect();
        Queue<CompletableFuture<Long>> calls = new ConcurrentLinkedQueue<>();
        List<Thread> callers = Stream.generate(() -> new Thread(() -> {
                    for (int i = 0; i < 500; i++) {
                        calls.add(client.submit(new Counters.Get("a")));
                    }
                }))
                .limit(4)
                .toList();
        callers.forEach(Thread::start);
        Clusters.eventually(() -> !calls.isEmpty());

        client.close();

        for (Thread caller : callers) {
            caller.join();
        }
        assertThat(calls).hasSize(2000).allMatch(CompletableFuture::isCompletedExceptionally);
    }
}
