package dev.rookery.internal.server;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs an action on a new thread, and waits for it. */
public final class Threads {
    /** How long each shutdown step waits for a handler that may hang. */
    static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);

    /** Interpreted stack frames are several times as large as compiled ones, and a worker's stack has 1 or 2 MiB. */
    private static final long LARGE_STACK_BYTES = 64 << 20;

    private Threads() {}

    /** Rethrows what the action throws. */
    public static <T> T withLargeStack(String name, Supplier<T> action) {
        CompletableFuture<T> result =
                CompletableFuture.supplyAsync(action, task -> start(new Thread(null, task, name, LARGE_STACK_BYTES)));
        try {
            return result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /**
     * Runs a shutdown step that a hung handler or disk could block for ever. After the timeout, its thread is
     * abandoned.
     */
    static void runOrAbandon(String name, Duration timeout, Runnable step) {
        try {
            CompletableFuture.runAsync(step, task -> start(new Thread(task, name)))
                    .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof TimeoutException)) {
                throw e;
            }
            LOG.warn("The thread {} has not ended within {} ms, and is left behind", name, timeout.toMillis());
        }
    }

    private static void start(Thread thread) {
        thread.setDaemon(true);
        thread.start();
    }
}
