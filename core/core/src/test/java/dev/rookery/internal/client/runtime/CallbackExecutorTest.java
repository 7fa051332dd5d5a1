package dev.rookery.internal.client.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Clusters;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallbackExecutorTest {
    private final VirtualLoop loop = new VirtualLoop((node, caller) -> {
        throw new AssertionError("The executor opens no links.");
    });
    private final AtomicInteger flushes = new AtomicInteger();
    private final CallbackExecutor executor =
            new CallbackExecutor(loop, (task, ifReplaced) -> false, flushes::incrementAndGet);
    private final List<Boolean> willFlush = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> gate = new CompletableFuture<>();

    private record Item(boolean canBeOvertaken, Runnable action) implements CallbackExecutor.Item {
        @Override
        public void run() {
            action.run();
        }
    }

    @AfterEach
    void close() {
        gate.complete(null);
        executor.close();
    }

    @Test
    void allItemsButTheLastLeaveTheWakeUpsToOneFlush() {
        for (int i = 0; i < 3; i++) {
            executor.add(new Item(true, () -> willFlush.add(executor.willFlush())));
        }
        loop.pass(0);

        Clusters.eventually(() -> flushes.get() == 1);
        assertThat(willFlush).containsExactly(true, true, false);
    }

    @Test
    void theFlushComesEvenIfAnItemBlocksAndCannotBeOvertaken() {
        executor.add(new Item(false, this::recordAndBlock));
        executor.add(new Item(true, () -> willFlush.add(false)));
        loop.pass(0);
        Clusters.eventually(() -> !willFlush.isEmpty());
        assertThat(flushes).hasValue(0);

        loop.pass(100);

        assertThat(flushes).hasPositiveValue();
        assertThat(willFlush).containsExactly(true);
    }

    @Test
    void anOvertakenItemWakesOtherThreadsItself() {
        CompletableFuture<Void> overtaken = new CompletableFuture<>();
        executor.add(new Item(true, () -> {
            willFlush.add(executor.willFlush());
            overtaken.join();
            willFlush.add(executor.willFlush());
        }));
        executor.add(new Item(false, () -> {
            overtaken.complete(null);
            gate.join();
        }));
        executor.add(new Item(true, () -> {}));
        loop.pass(0);
        Clusters.eventually(() -> !willFlush.isEmpty());

        loop.pass(100);

        Clusters.eventually(() -> willFlush.size() == 2);
        assertThat(willFlush).containsExactly(true, false);
    }

    private void recordAndBlock() {
        willFlush.add(executor.willFlush());
        gate.join();
    }
}
