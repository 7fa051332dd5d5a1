package dev.rookery.internal.client.runtime;

import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import org.jspecify.annotations.Nullable;

/** A user's call. It holds its share of the client's limits until its end has been handed over to the user. */
abstract class OpenCall extends RecordingCall implements CallbackExecutor.Item {
    /** What a client's calls share. */
    record Shared(
            InFlightLimiter limiter,
            ResultBacklog backlog,
            CallbackExecutor callbacks,
            SubscriptionQueue.Shared subscriptions) {}

    /** The limit on open calls bounds results of this size well enough, so the backlog need not count them. */
    private static final int SMALL_RESULT_BYTES = 128;

    final Shared shared;
    final InFlightLimiter.Estimate estimate;
    int weight;

    /** The adjacent call in the {@link CallInbox}. */
    @Nullable
    OpenCall link;

    private int backlogBytes;

    OpenCall(Shared shared, Class<?> commandClass, Envelope envelope, boolean dataDependent, long deadlineMillis) {
        super(envelope, dataDependent, deadlineMillis);
        this.shared = shared;
        this.estimate = shared.limiter().estimate(commandClass);
    }

    /** Called on the loop when the call has ended. It must lead to one {@link #leave} and one {@link #handOver}. */
    @Override
    abstract void ended();

    /** Gives the user the call's {@link #outcome}. */
    abstract void deliver();

    /** Whether the call stays within the limit on open calls until it is handed over. */
    boolean isLimitedUntilHandedOver() {
        return true;
    }

    @Override
    protected final void answered(Outcome answer) {
        int bytes = answer.body().length();
        estimate.sawResult(bytes);
        if (bytes > SMALL_RESULT_BYTES || !isLimitedUntilHandedOver()) {
            backlogBytes = bytes;
            shared.backlog().add(bytes);
        }
        super.answered(answer);
    }

    @Override
    public final void run() {
        leave();
        handOver();
    }

    final void leave() {
        shared.limiter().leave(weight);
        if (!shared.callbacks().willFlush()) {
            shared.limiter().wakeWaiter();
        }
    }

    final void handOver() {
        if (backlogBytes > 0) {
            shared.backlog().remove(backlogBytes);
        }
        deliver();
    }
}
