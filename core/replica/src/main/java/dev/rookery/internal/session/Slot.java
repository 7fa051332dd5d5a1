package dev.rookery.internal.session;

import dev.rookery.internal.wire.Outcome;
import org.jspecify.annotations.Nullable;

/** Where a session keeps one command's outcome until its client has it. */
public final class Slot {
    private final Session session;
    private final long number;
    private boolean placed;
    private @Nullable Outcome outcome;

    Slot(Session session, long number) {
        this.session = session;
        this.number = number;
    }

    public long sessionId() {
        return session.id();
    }

    public long number() {
        return number;
    }

    public @Nullable Outcome outcome() {
        return outcome;
    }

    /** The command has its place in the partition's order, so a cut from now on includes its outcome. */
    public void place() {
        placed = true;
    }

    /** Records the outcome, and tells the client if it is attached here. */
    public void answer(Outcome result) {
        placed = true;
        outcome = result;
        session.tell(this);
    }

    /** This slot as a cut made now must show it, once all commands that have their place are done. */
    Slot atCut() {
        return placed ? this : new Slot(session, number);
    }
}
