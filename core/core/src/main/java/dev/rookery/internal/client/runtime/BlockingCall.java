package dev.rookery.internal.client.runtime;

import dev.rookery.DataDependent;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.internal.client.Subscriber;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** A call for which a thread waits. The loop wakes that thread itself, unless events may have to come first. */
final class BlockingCall extends OpenCall {
    private final CountDownLatch delivered = new CountDownLatch(1);
    private final @Nullable Subscriber subscriber;

    BlockingCall(
            Shared shared,
            Class<?> commandClass,
            Envelope envelope,
            long deadlineMillis,
            @Nullable Subscriber subscriber) {
        super(shared, commandClass, envelope, DataDependent.class.isAssignableFrom(commandClass), deadlineMillis);
        this.subscriber = subscriber;
    }

    Outcome await() {
        try {
            delivered.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutcomeUnknownException("The caller was interrupted before the answer came.");
        }
        return outcome();
    }

    @Override
    protected @Nullable Subscriber subscriber() {
        return subscriber;
    }

    @Override
    void ended() {
        if (shared.subscriptions().isInUse()) {
            shared.callbacks().add(this);
        } else {
            run();
        }
    }

    @Override
    void deliver() {
        delivered.countDown();
    }

    @Override
    public boolean canBeOvertaken() {
        return false;
    }
}
