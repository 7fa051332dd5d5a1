package dev.rookery.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.util.Invariant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a {@link CommandTask}'s outcome may be sent, and which budget its bytes count against meanwhile. It is
 * sent when the last run has ended and every hold on it has been released.
 */
public abstract class HoldableTask extends AbortableTask {
    final @Nullable ReplySlot slot;

    /** Set on the event loop, before the task reaches a worker. */
    long rank;

    private @Nullable Outcome outcome;

    /** The number of holds. The first is released when the last run has ended. */
    private int holds = 1;

    /** Bounds the task's memory while it is held for other partitions. The session is charged only at the release. */
    private @Nullable ByteBudget budget;

    /**
     * Set if the task has settled before it ran. The budget then no longer applies: a replica that ran the earlier
     * commands sooner has not held the task at all, so this one must not wait for another partition either.
     */
    private volatile boolean awaitsOnlyItsRun;

    HoldableTask(TaskContext context, @Nullable ReplySlot slot) {
        super(context);
        this.slot = slot;
    }

    abstract boolean isDispatched();

    /** Has the dispatcher send the outcome. */
    abstract void retire();

    /** Called on the event loop just before the outcome is sent. Earlier conflicting commands have been released. */
    protected void released() {}

    /** Whether the budgets let a run begin. If not, the resumer is called when they may. */
    final boolean hasRoomToRun(Resumer resumer) {
        return sessionHasRoom(resumer) && (budget == null || awaitsOnlyItsRun || budget.admits(rank, resumer));
    }

    /** Keeps the outcome of the last run, and charges it and the events to the right budget. */
    final void setOutcome(Outcome result, List<Event> events) {
        outcome = result;
        if (budget == null) {
            chargeSession();
        } else {
            charge(result.body());
            events.forEach(event -> charge(event.encoded()));
        }
    }

    @Override
    public final @Nullable Outcome outcome() {
        return outcome;
    }

    /** Null if this partition does not answer the client. */
    public final @Nullable ReplySlot slot() {
        return slot;
    }

    /** The task's index in this replica's local order, which also counts reads that skip the log. */
    public final long rank() {
        return rank;
    }

    @Override
    public final boolean isLogged() {
        return slot == null || slot.isLogged();
    }

    /** Withholds the outcome until {@link #release()}. For the event loop, before the task is dispatched. */
    public final void hold(ByteBudget within) {
        budget = within;
        Invariant.check(!isDispatched(), "a task is held only before it is dispatched");
        holds++;
    }

    public final void release() {
        Invariant.check(holds > 0, "a task is released no more often than it is held");
        if (--holds == 0) {
            if (budget != null) {
                chargeSession();
                free(budget);
            }
            released();
            retire();
        } else if (holds == 1) {
            awaitsOnlyItsRun = true;
            resumeIfUnfinished();
        }
    }

    /** Whether anything but its own run withholds the task's outcome. Call before the end of that run is reported. */
    final boolean isWithheld() {
        return holds > 1;
    }

    /** Whether the session has room for another result. If not, the resumer is called when it may have. */
    protected final boolean sessionHasRoom(Resumer resumer) {
        return slot == null || slot.mayRun(resumer);
    }

    /** Charges the budget for a value that stays in memory while the task is held. */
    protected final void charge(ByteSlice value) {
        if (budget != null && budget.isLarge(value)) {
            budget.charge(rank, value);
        }
    }

    /** Returns the task's bytes to the budget, when the last hold is released. */
    protected void free(ByteBudget charged) {
        charged.release(rank);
    }

    /** Changes the outcome. For the event loop, after the last run and before the outcome is sent. */
    protected final void amend(UnaryOperator<Outcome> change) {
        outcome = change.apply(requireNonNull(outcome));
    }

    private void chargeSession() {
        if (slot != null) {
            slot.charge(requireNonNull(outcome));
        }
    }
}
