package dev.rookery.internal.client;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Outcome;

/** One encoded command on its way. It ends exactly once, on the loop, in one of two ways. */
public abstract class Call {
    final String type;
    final Bytes body;
    final int coordinator;
    final long deadlineMillis;
    int detours;

    protected Call(String type, Bytes body, int coordinator, long deadlineMillis) {
        this.type = type;
        this.body = body;
        this.coordinator = coordinator;
        this.deadlineMillis = deadlineMillis;
    }

    /** It ran, or was refused for good. */
    protected abstract void answered(Outcome outcome);

    protected abstract void gaveUp(boolean mayHaveRun, String why);
}
