package dev.rookery.benchmarks.load;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Bounds one thread's outstanding requests, and fails the benchmark at the first that fails or hangs. */
final class RequestWindow {
    static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final int size;
    private final Semaphore room;
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    RequestWindow(int size) {
        this.size = size;
        this.room = new Semaphore(size);
    }

    /** Waits for room, and makes the request. If {@code onAnswer} throws, the request counts as failed. */
    <R extends @Nullable Object> void send(Supplier<CompletableFuture<R>> request, Consumer<R> onAnswer)
            throws InterruptedException {
        acquire(1);
        var unused = request.get().thenAccept(onAnswer).whenComplete((done, error) -> {
            if (error != null) {
                failure.compareAndSet(null, error);
            }
            room.release();
        });
    }

    /** Waits for the last answer. Nothing may be sent afterwards. */
    void drain() throws InterruptedException {
        acquire(size);
    }

    static BenchmarkFailedException failed(Throwable error) {
        if (error instanceof BenchmarkFailedException failed) {
            return failed;
        }
        boolean wrapper = error instanceof ExecutionException || error instanceof CompletionException;
        return wrapper && error.getCause() != null
                ? failed(error.getCause())
                : new BenchmarkFailedException("A request failed: " + error, error);
    }

    static BenchmarkFailedException noAnswer() {
        return new BenchmarkFailedException("No answer came in " + TIMEOUT.toSeconds() + " s.");
    }

    private void acquire(int permits) throws InterruptedException {
        if (!room.tryAcquire(permits, TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
            throw noAnswer();
        }
        Throwable error = failure.get();
        if (error != null) {
            throw failed(error);
        }
    }
}
