package dev.rookery.internal.client.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.internal.netty.NettyLoop;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ResultBacklogTest {
    @Test
    void aFullBacklogStopsTheReadingAndTheSendingUntilResultsAreTaken() throws Exception {
        List<Boolean> pauses = new CopyOnWriteArrayList<>();
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        try (NettyLoop loop = new NettyLoop("backlog", true, null, failures::add)) {
            ResultBacklog backlog = new ResultBacklog(loop, 100, pauses::add);
            loop.execute(() -> List.of(20, 50, 50).forEach(backlog::add));
            await().until(() -> pauses.equals(List.of(true)));
            FutureTask<Boolean> sending = new FutureTask<>(() -> {
                backlog.awaitRoom();
                return true;
            });
            Thread sender = new Thread(sending);
            sender.start();

            backlog.remove(50);
            await().until(() -> pauses.equals(List.of(true, false)) && sender.getState() == Thread.State.WAITING);
            backlog.remove(50);

            assertThat(sending.get()).isTrue();
            assertThat(failures).isEmpty();
        }
    }
}
