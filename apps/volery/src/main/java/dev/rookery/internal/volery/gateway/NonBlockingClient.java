package dev.rookery.internal.volery.gateway;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.NotRunException;
import dev.rookery.internal.volery.tree.Shards;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A cluster client that is safe to call from the event loop. {@link Client} blocks when too many commands are in
 * flight, so commands are submitted on other threads.
 */
final class NonBlockingClient implements AutoCloseable {
    final Client client;

    private final Executor loop;
    private final ExecutorService senders;

    NonBlockingClient(ClusterConfig config, Executor loop, int threads, int maxWaiting) {
        this.client = Client.builder(config).oracle(new Shards()).connect();
        this.loop = loop;
        this.senders = new ThreadPoolExecutor(
                threads,
                threads,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(maxWaiting),
                new DefaultThreadFactory("volery-sender", true));
    }

    /** Sends the command. One of the two callbacks runs later, on the event loop. */
    <R> void send(Command<R> command, Consumer<R> onResult, Consumer<Throwable> onFailure) {
        start(() -> client.submit(command), onResult, onFailure);
    }

    /** Sends a command whose outcome does not matter, and waits for it at most this long. Not for the event loop. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback does not fail.
    void sendAndWait(Command<?> command, long timeoutMillis) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        try {
            senders.execute(() -> client.submit(command).whenComplete((result, failure) -> ended.complete(null)));
        } catch (RejectedExecutionException closedOrBusy) {
            return;
        }
        ended.completeOnTimeout(null, timeoutMillis, TimeUnit.MILLISECONDS).join();
    }

    /** Like {@link #send}, for any action that may block. */
    @SuppressWarnings("FutureReturnValueIgnored") // The future fails only after the loop has stopped.
    <R> void start(Supplier<CompletableFuture<R>> step, Consumer<R> onResult, Consumer<Throwable> onFailure) {
        CompletableFuture<R> result;
        try {
            result = CompletableFuture.supplyAsync(step, senders).thenCompose(started -> started);
        } catch (RejectedExecutionException e) {
            result = CompletableFuture.failedFuture(new NotRunException("Too many commands wait to be sent."));
        }
        result.whenCompleteAsync(
                (value, failure) -> {
                    if (failure == null) {
                        onResult.accept(value);
                    } else {
                        onFailure.accept(
                                failure instanceof CompletionException
                                        ? Objects.requireNonNullElse(failure.getCause(), failure)
                                        : failure);
                    }
                },
                loop);
    }

    @Override
    public void close() {
        senders.shutdownNow();
        client.close();
    }
}
