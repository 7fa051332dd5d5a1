package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.netty.LoopbackNodes;
import java.util.concurrent.CompletableFuture;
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
}
