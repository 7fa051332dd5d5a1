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

/** A client of the cluster that the loop can use: a client waits when it has no room, so other threads do the waiting. */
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

    /** One of the two callbacks runs later, on the loop. */
    <R> void send(Command<R> command, Consumer<R> onResult, Consumer<Throwable> onFailure) {
        start(() -> client.submit(command), onResult, onFailure);
    }

    /** As {@link #send}, for any step that may block. */
    @SuppressWarnings("FutureReturnValueIgnored") // It fails only once the loop has stopped.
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
