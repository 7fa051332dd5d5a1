package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Threads that each repeat a step until closed. What a step throws fails the test. */
public final class BackgroundLoad implements AutoCloseable {
    private final AtomicLong steps = new AtomicLong();
    private final List<CompletableFuture<Void>> threads;
    private volatile boolean closed;

    public BackgroundLoad(int count, IntFunction<Runnable> stepOfThread) {
        threads = IntStream.range(0, count)
                .mapToObj(stepOfThread)
                .map(step -> CompletableFuture.runAsync(() -> repeat(step), task -> new Thread(task, "load").start()))
                .toList();
    }

    public long steps() {
        return steps.get();
    }

    /** Waits for that many more steps. */
    public void awaitSteps(int more) {
        long goal = steps.get() + more;
        Clusters.eventually(() -> {
            return steps.get() >= goal || threads.stream().anyMatch(CompletableFuture::isDone);
        });
        assertThat(threads).as("threads whose step threw; closing tells what").noneMatch(CompletableFuture::isDone);
    }

    /** Waits for the steps that are under way. */
    @Override
    public void close() {
        closed = true;
        threads.forEach(CompletableFuture::join);
    }

    private void repeat(Runnable step) {
        while (!closed) {
            step.run();
            steps.incrementAndGet();
        }
    }
}
