package dev.rookery.internal.socket;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadHandoffEventLoopTest {
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();
    private final CompletableFuture<Void> gate = new CompletableFuture<>();
    private final AtomicInteger threadsToRefuse = new AtomicInteger();
    private final ThreadHandoffEventLoop handoffLoop = new ThreadHandoffEventLoop(task -> {
        if (threadsToRefuse.getAndUpdate(count -> Math.max(0, count - 1)) > 0) {
            throw new OutOfMemoryError("unable to create native thread");
        }
        Thread thread = new Thread(task, "test");
        threads.add(thread);
        return thread;
    });
    private final SocketLoop loop = new SocketLoop(handoffLoop, 8, events::add);

    @AfterEach
    void allThreadsEnd() throws InterruptedException {
        loop.close();
        gate.complete(null);
        for (Thread thread : threads) {
            thread.join();
        }
    }

    @Test
    void anInlineRunIsOnTheLoopsThreadButOutsideTheLoop() throws InterruptedException {
        loop.execute(() -> handoffLoop.tryRunInline(
                () -> {
                    events.add(List.of(Thread.currentThread(), loop.inLoop()));
                    loop.schedule(1, () -> events.add(loop.inLoop()));
                    Thread.currentThread().interrupt();
                },
                () -> {}));

        assertThat(next()).isEqualTo(List.of(threads.get(0), false));
        assertThat(next()).isEqualTo(true);
    }

    @Test
    void anotherThreadServesAndClosesTheSocketsWhileAnInlineRunBlocks() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            loop.execute(() -> {
                loop.dial(
                        server.getInetAddress().getHostAddress(),
                        server.getLocalPort(),
                        null,
                        socket -> new Recorder());
                handoffLoop.tryRunInline(gate::join, () -> events.add("replaced"));
            });
            try (Socket peer = server.accept()) {
                peer.getOutputStream().write(new byte[] {0, 0, 0, 1, 7});

                assertThat(next()).isEqualTo("replaced");
                assertThat(next()).isEqualTo(ByteBuffer.wrap(new byte[] {7}));
                loop.close();
                assertThat(peer.getInputStream().read()).isEqualTo(-1);
            }
        }
    }

    @Test
    void oneThreadRunsTheLoopAtATimeWhenAnInlineRunEndsAsItIsReplaced() throws Exception {
        for (int round = 0; round < 100; round++) {
            ThreadHandoffEventLoop racing = new ThreadHandoffEventLoop(Thread::new);
            AtomicInteger inside = new AtomicInteger();
            List<Integer> seen = new CopyOnWriteArrayList<>();
            int spins = 100 * round;
            racing.execute(() -> racing.tryRunInline(
                    () -> {
                        for (int i = 0; i < 20; i++) {
                            racing.execute(() -> {
                                int count = inside.incrementAndGet();
                                seen.add(racing.inEventLoop() ? count : 0);
                                inside.decrementAndGet();
                            });
                        }
                        racing.execute(racing::shutdown);
                        racing.beforeBlocking();
                        for (int i = 0; i < spins; i++) {
                            Thread.onSpinWait();
                        }
                    },
                    () -> {}));

            assertThat(racing.awaitTermination(1, MINUTES)).isTrue();
            assertThat(seen).hasSize(20).containsOnly(1);
        }
    }

    @Test
    void theLoopRefusesAnInlineRunAndGoesOnIfTheWatcherCannotStart() throws InterruptedException {
        threadsToRefuse.set(1);
        loop.execute(() -> events.add(handoffLoop.tryRunInline(() -> events.add("ran"), () -> {})));
        assertThat(next()).isEqualTo(false);

        loop.execute(() -> events.add("alive"));
        assertThat(next()).isEqualTo("alive");
    }

    @Test
    void theWatcherTriesAgainIfANewThreadCannotStart() throws InterruptedException {
        loop.execute(() -> {
            handoffLoop.tryRunInline(
                    () -> {
                        handoffLoop.beforeBlocking();
                        gate.join();
                    },
                    () -> events.add("replaced"));
            threadsToRefuse.set(3);
        });

        assertThat(next()).isEqualTo("replaced");
        assertThat(threadsToRefuse).hasValue(0);
    }

    @Test
    void aRunThatBlocksOftenStartsOneThreadToTakeOver() throws InterruptedException {
        loop.execute(() -> handoffLoop.tryRunInline(
                () -> {
                    for (int i = 0; i < 100; i++) {
                        handoffLoop.beforeBlocking();
                    }
                    gate.join();
                    events.add("ended");
                },
                () -> gate.complete(null)));

        assertThat(next()).isEqualTo("ended");
        assertThat(threads).extracting(Thread::getName).containsExactly("test", "test-watch", "test");
    }

    private Object next() throws InterruptedException {
        return events.poll(1, MINUTES);
    }

    private final class Recorder implements FrameSocket.Listener {
        @Override
        public void received(ByteBuffer frame) {
            events.add(frame);
        }

        @Override
        public void broken(String cause) {
            events.add(cause);
        }
    }
}
