package dev.rookery.internal.session;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.util.Invariant;
import dev.rookery.scheduling.Task;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds one command's outcome until its client acknowledges it, so that a deduplicated retry gets the same outcome. */
public final class ReplySlot {
    /** Marks a command that has no sequence number. */
    public static final long NO_SEQUENCE_NUMBER = -1;

    private final long sessionId;
    private final @Nullable ByteBudget budget;
    private final long number;
    private final SessionOrdering ordering;
    private final Consumer<ReplySlot> onAnswer;
    private long sequenceNumber = NO_SEQUENCE_NUMBER;
    private boolean logged = true;
    private boolean isSuperseded;
    private boolean isRerun;
    /** Guarded by this, since a follower can read the acknowledgement before its worker has the result. */
    private boolean forgotten;

    private @Nullable Outcome outcome;

    ReplySlot(
            long sessionId,
            long number,
            SessionOrdering ordering,
            @Nullable ByteBudget budget,
            Consumer<ReplySlot> onAnswer) {
        this.budget = budget;
        this.sessionId = sessionId;
        this.number = number;
        this.ordering = ordering;
        this.onAnswer = onAnswer;
    }

    /** For a command that no client sent. */
    public static ReplySlot withoutSession(Consumer<Outcome> listener) {
        return new ReplySlot(
                Frame.Attach.NEW, 0, SessionOrdering.ANY, null, slot -> listener.accept(requireNonNull(slot.outcome)));
    }

    /**
     * For a read that skips the log. Its result is charged to the budget until the listener has received it.
     *
     * @param serial orders the read among the reads that share the budget
     */
    public static ReplySlot ofRead(
            long session, long number, long serial, ByteBudget budget, Consumer<Outcome> listener) {
        ReplySlot read = new ReplySlot(session, number, SessionOrdering.ANY, budget, slot -> {
            listener.accept(requireNonNull(slot.outcome));
            slot.forget();
        });
        read.sequenceNumber = serial;
        read.logged = false;
        return read;
    }

    /** Whether the command is in the log, and so runs at all replicas. */
    public boolean isLogged() {
        return logged;
    }

    public long sessionId() {
        return sessionId;
    }

    public long number() {
        return number;
    }

    /** Whether the command's client is in ordered mode. */
    public boolean isOrdered() {
        return ordering != SessionOrdering.ANY;
    }

    /** Whether the client has acknowledged the command, or its session has ended. For the event loop only. */
    public boolean isForgotten() {
        return forgotten;
    }

    public long sequenceNumber() {
        return sequenceNumber;
    }

    public @Nullable Outcome outcome() {
        return outcome;
    }

    /** Gives the command its sequence number, so every snapshot from now on includes its outcome. */
    public void assignSequenceNumber(long index) {
        Invariant.check(sequenceNumber == NO_SEQUENCE_NUMBER, "a command gets one sequence number");
        sequenceNumber = index;
    }

    /**
     * Whether the session's budget has room for another result. If not, the command is resumed when there may be. Any
     * thread may call this.
     */
    public boolean mayRun(Task.Resumer resumer) {
        return budget == null || budget.admits(sequenceNumber, resumer);
    }

    /** Charges a new outcome to the session's budget. Any thread may call this. */
    public void charge(Outcome made) {
        if (budget != null && budget.isLarge(made.body())) {
            synchronized (this) {
                if (!forgotten) {
                    budget.charge(sequenceNumber, made.body());
                }
            }
        }
    }

    /** Records the outcome, and tells the client if it is attached here. */
    public void answer(Outcome result) {
        Invariant.check(outcome == null, "a command is answered once");
        outcome = result;
        if (!isSuperseded) {
            onAnswer.accept(this);
        }
    }

    /** Whether an earlier run under this number has needed more keys. Snapshots do not keep this. */
    public boolean isRerun() {
        return isRerun;
    }

    /** Says that another run of the command has taken this one's place. */
    void supersede(ReplySlot next) {
        next.isRerun = true;
        isSuperseded = true;
        forget();
    }

    /** Frees the outcome's share of the budget, once the client no longer needs the outcome. */
    void forget() {
        if (outcome != null) {
            // No worker charges an outcome that the event loop has seen.
            forgotten = true;
        } else {
            synchronized (this) {
                forgotten = true;
            }
        }
        requireNonNull(budget).release(sequenceNumber);
    }

    /**
     * This slot as a snapshot that begins now must save it. The snapshot reads the slot once all commands that now have
     * a sequence number are done, and must not include the outcome of a later command.
     */
    ReplySlot forSnapshot() {
        return sequenceNumber != NO_SEQUENCE_NUMBER || outcome != null
                ? this
                : new ReplySlot(sessionId, number, ordering, null, onAnswer);
    }
}
