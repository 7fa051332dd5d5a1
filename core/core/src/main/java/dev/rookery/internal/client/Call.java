package dev.rookery.internal.client;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/** One encoded command on its way. It ends exactly once, on the loop, in one of two ways. */
public abstract class Call {
    final long deadlineMillis;
    final boolean dataDependent;
    Envelope envelope;
    ByteSlice body;
    int coordinator;

    /** Whether it is for that partition, or the location oracle, whatever its keys. */
    boolean pinned;

    /** Whether it carries on a subscription whose key has moved. */
    boolean follows;

    /** Whether it was last sent to where its key's subscriptions were, so as to come after their events. */
    boolean behindEvents;

    /** The latest epoch in which it was refused as misrouted. */
    long epoch;

    long serial;
    SessionOrdering turn = SessionOrdering.ANY;
    /** Whether it is on its way as a read that skips the log, and whether it has come back from that way unserved. */
    boolean skipsLog;

    boolean needsLog;

    int detours;
    int widenings;

    /** How long it rested when it was last turned away, and until when. */
    long restMillis;

    long restsUntilMillis;

    protected Call(Envelope envelope, boolean dataDependent, long deadlineMillis) {
        this.envelope = envelope;
        this.dataDependent = dataDependent;
        this.body = envelope.body();
        this.deadlineMillis = deadlineMillis;
    }

    /** Has it go to that partition, or to {@link dev.rookery.Node#ORACLE}. Before it is started. */
    public final void pin(int partition) {
        pinned = true;
        coordinator = partition;
    }

    public final int size() {
        return body.length();
    }

    /** With the keys that it has turned out to need. */
    protected final Footprint footprint() {
        return envelope.footprint();
    }

    /** Whether it makes a new subscription. */
    final boolean subscribes() {
        return subscriber() != null && !follows;
    }

    /** It is being sent for the first time under this number. */
    protected void numbered(int partition, long session, long number) {}

    /** Who hears the key's events once this call has been answered; null unless it is a subscription. */
    protected @Nullable Subscriber subscriber() {
        return null;
    }

    /** It ran, or was refused for good. */
    protected abstract void answered(Outcome outcome);

    protected abstract void gaveUp(boolean mayHaveRun, String why);
}
