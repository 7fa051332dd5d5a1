package dev.rookery.internal.client.runtime;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.RookeryException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.protocol.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The head of a {@link SeriesClient}'s series. It completes one future, once all the series' calls have ended. */
final class SeriesCall<H, R> extends OpenCall {
    private final class CallBehindHead extends RecordingCall {
        private final Command<R> command;

        CallBehindHead(Command<R> command, long deadlineMillis) {
            super(ClientRuntime.encode(ClientRuntime.typeOf(command), command), false, deadlineMillis);
            this.command = command;
        }

        @Override
        void ended() {
            oneEnded();
        }

        CompletableFuture<R> result() {
            return resultOf(command, this::outcome);
        }
    }

    final CompletableFuture<SeriesClient.Results<H, R>> future = new CompletableFuture<>();
    private final Command<H> head;
    private final List<CallBehindHead> calls = new ArrayList<>();

    /** The calls that have not ended, with the head. For the loop only. */
    private int open;

    SeriesCall(Shared shared, Command<H> head, List<? extends Command<R>> commands, long deadlineMillis) {
        super(shared, head.getClass(), ClientRuntime.encode(ClientRuntime.typeOf(head), head), false, deadlineMillis);
        this.head = head;
        commands.forEach(command -> calls.add(new CallBehindHead(command, deadlineMillis)));
        if (head instanceof DataDependent<?> || commands.stream().anyMatch(DataDependent.class::isInstance)) {
            throw new IllegalArgumentException("A command of a series cannot need more keys.");
        }
        this.open = calls.size() + 1;
        lead(calls);
    }

    @Override
    void ended() {
        if (!hasOutcome()) {
            open = 1;
        }
        oneEnded();
    }

    @Override
    void deliver() {
        try {
            Outcome ofHead = outcome();
            future.complete(new SeriesClient.Results<>(
                    resultOf(head, () -> ofHead),
                    calls.stream().map(CallBehindHead::result).toList()));
        } catch (RookeryException givenUp) {
            future.completeExceptionally(givenUp);
        }
    }

    @Override
    public boolean canBeOvertaken() {
        return future.isDone();
    }

    private void oneEnded() {
        if (--open == 0) {
            shared.callbacks().add(this);
        }
    }

    private static <T> CompletableFuture<T> resultOf(Command<T> command, Supplier<Outcome> outcome) {
        try {
            return CompletableFuture.completedFuture(
                    CommandType.of(command.getClass()).resultOf(command, outcome.get()));
        } catch (RuntimeException | Error e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
