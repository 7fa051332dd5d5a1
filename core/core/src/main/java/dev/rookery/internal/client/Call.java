package dev.rookery.internal.client;

import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One encoded command in flight. It ends exactly once, on the loop, with {@link #answered} or {@link #gaveUp}. */
public abstract class Call {
    public final long deadlineMillis;
    final boolean dataDependent;
    Envelope envelope;
    int bodyLength;
    int coordinator;

    /** Whether the call must go to {@link #coordinator}, a partition or the location oracle, whatever its keys. */
    boolean pinned;

    /** Whether the call continues a subscription whose key has moved. */
    boolean continuesSubscription;

    /**
     * Whether the call was last sent to the partition that has its key's subscriptions, so that its result follows
     * their events.
     */
    boolean behindEvents;

    /** The latest epoch in which the call was refused as misrouted. */
    long epoch;

    /** The calls of the series that this call leads; otherwise empty. */
    List<Call> behindHead = List.of();

    long serial;
    SessionOrdering ordering = SessionOrdering.ANY;
    /** Whether the call was last sent as a read that skips the log. */
    boolean skipsLog;

    /** Whether such a read has come back unserved, so that the call must go through the log. */
    boolean needsLog;

    /** Whether the {@link KeyLocator} has had an answer about the call's keys, and when the last came. */
    boolean isLocated;

    long locatedMillis;

    int redirects;

    /** How often the call has come back for needing more keys. */
    int misses;

    /** The length of the call's latest back-off, and when that back-off ends. */
    long backOffMillis;

    long backOffUntilMillis;

    protected Call(Envelope envelope, boolean dataDependent, long deadlineMillis) {
        this.envelope = envelope;
        this.dataDependent = dataDependent;
        this.bodyLength = envelope.bodyLength();
        this.deadlineMillis = deadlineMillis;
    }

    /**
     * Sends the call to this partition, or to {@link dev.rookery.Node#ORACLE}, whatever its keys. Use it before the
     * call is started.
     */
    public final void pin(int partition) {
        pinned = true;
        coordinator = partition;
    }

    /**
     * Makes this call the head of a series: these calls run directly behind it, in order, or neither it nor they run.
     * If this call is given up, they need not end. Use it before the call is started, on a client in ordered mode that
     * has no subscriptions. This call's footprint must cover theirs.
     */
    public final void lead(List<? extends Call> calls) {
        if (calls.isEmpty() || calls.size() > Series.MAX_CALLS) {
            throw new IllegalArgumentException("A series has 1 to " + Series.MAX_CALLS + " calls.");
        }
        behindHead = List.copyOf(calls);
    }

    public final int size() {
        return bodyLength;
    }

    /** The footprint, including the keys that the command has turned out to need. */
    protected final Footprint footprint() {
        return envelope.footprint();
    }

    /** Whether the call makes a new subscription. */
    final boolean subscribes() {
        return subscriber() != null && !continuesSubscription;
    }

    /** Called when the command is first sent under this number. */
    protected void numbered(int partition, long session, long number) {}

    /** Who gets the key's events once this call has been answered; null unless the call is a subscription. */
    protected @Nullable Subscriber subscriber() {
        return null;
    }

    /** Called when the command has run, or has been refused permanently. */
    protected abstract void answered(Outcome outcome);

    protected abstract void gaveUp(boolean mayHaveRun, String why);
}
