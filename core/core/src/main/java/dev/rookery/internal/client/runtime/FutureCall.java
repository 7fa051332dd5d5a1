package dev.rookery.internal.client.runtime;

import dev.rookery.Command;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.protocol.Envelope;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A call that completes a future. Its result is decoded on the thread that completes the future. */
final class FutureCall<R extends @Nullable Object> extends OpenCall {
    private final Command<R> command;
    private final CommandType type;
    private final CompletableFuture<R> future;
    private final @Nullable Executor consumer;

    /** @param consumer completes the future, in place of the client's own threads */
    FutureCall(
            Shared shared,
            Command<R> command,
            CommandType type,
            Envelope envelope,
            long deadlineMillis,
            CompletableFuture<R> future,
            @Nullable Executor consumer) {
        super(shared, command.getClass(), envelope, type.isDataDependent(), deadlineMillis);
        this.command = command;
        this.type = type;
        this.future = future;
        this.consumer = consumer;
    }

    @Override
    boolean isLimitedUntilHandedOver() {
        return consumer == null;
    }

    @Override
    void ended() {
        if (consumer == null) {
            shared.callbacks().add(this);
        } else {
            leave();
            consumer.execute(this::handOver);
        }
    }

    @Override
    void deliver() {
        try {
            future.complete(type.resultOf(command, outcome()));
        } catch (RuntimeException | Error e) {
            future.completeExceptionally(e);
        }
    }

    @Override
    public boolean canBeOvertaken() {
        return future.isDone();
    }
}
