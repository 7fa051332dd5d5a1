package dev.rookery.internal.client.runtime;

import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import org.jspecify.annotations.Nullable;

/** A call that keeps its outcome, or the reason why it was given up, for another thread to give to the user. */
abstract class RecordingCall extends Call {
    private @Nullable Outcome outcome;
    private boolean mayHaveRun;
    private String why = "";

    RecordingCall(Envelope envelope, boolean dataDependent, long deadlineMillis) {
        super(envelope, dataDependent, deadlineMillis);
    }

    /** Called on the loop when the call has ended. */
    abstract void ended();

    @Override
    protected void answered(Outcome answer) {
        outcome = answer;
        ended();
    }

    @Override
    protected final void gaveUp(boolean unknown, String reason) {
        mayHaveRun = unknown;
        why = reason;
        ended();
    }

    final boolean hasOutcome() {
        return outcome != null;
    }

    /** Returns the outcome of a call that has ended, or throws if it was given up. */
    final Outcome outcome() {
        if (outcome == null) {
            throw mayHaveRun ? new OutcomeUnknownException(why) : new NotRunException(why);
        }
        return outcome;
    }
}
