package dev.rookery.internal.session;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.transport.PeerIdentity;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A partition's sessions, with the log's time, by which they expire, and the partition's counters. Only the log changes
 * this state. Each {@link SessionState} deduplicates its client's retries.
 */
public final class SessionTable {
    public static final int MAX_SESSIONS = 65_536;

    /** All sessions in a snapshot, their clock, and the events that are kept for them. */
    public record Saved(ByteSlice clock, List<SessionState.Saved> sessions, List<ByteSlice> events) {
        /** For a snapshot of the objects alone. */
        public static final Saved NONE = new Saved(ByteSlice.EMPTY, List.of(), List.of());
    }

    private final long lifetimeMillis;
    private final long maxResultBytes;
    /** The session that has been idle longest comes first. */
    private final LinkedHashMap<Long, SessionState> byId = new LinkedHashMap<>();

    private final Subscriptions subscriptions = new Subscriptions();
    private long nextSequenceNumber;
    private long firings;
    private long restoring = BackupCommandType.NONE;
    private long lastId;
    private long lastStampMillis;
    private long nowMillis;
    /** The time during which the log was advancing. A long gap, or a jump of a leader's clock, adds little to it. */
    private long activeMillis;

    /** A session's commands wait while its unacknowledged results take more than {@code maxResultBytes}. */
    public SessionTable(Duration lifetime, long maxResultBytes) {
        this.maxResultBytes = maxResultBytes;
        lifetimeMillis = lifetime.toMillis();
    }

    /** The latest time that a leader has stamped on the log since the last {@link #rewind}. */
    public long nowMillis() {
        return nowMillis;
    }

    public long activeMillis() {
        return activeMillis;
    }

    public int count() {
        return byId.size();
    }

    public Subscriptions subscriptions() {
        return subscriptions;
    }

    /** The sequence number of the next command, which is also the number of commands ordered so far. */
    public long nextSequenceNumber() {
        return nextSequenceNumber;
    }

    public void advanceSequenceNumber() {
        nextSequenceNumber++;
    }

    /** The token of the backup that is being restored, during which all other commands are refused. */
    public long restoring() {
        return restoring;
    }

    public void setRestoring(long token) {
        restoring = token;
    }

    /** Numbers the commands that fire timers, as a session numbers its own. */
    public long nextFiring() {
        return ++firings;
    }

    /**
     * Advances the time to a batch's timestamp, and expires idle sessions. A leader's first batch renews all sessions,
     * since their clients had no leader to call.
     */
    public void advance(long stampMillis, boolean renew) {
        activeMillis += Math.max(0, Math.min(stampMillis - lastStampMillis, lifetimeMillis / 4));
        lastStampMillis = stampMillis;
        nowMillis = Math.max(nowMillis, stampMillis);
        if (renew) {
            byId.values().forEach(session -> session.touchedMillis = activeMillis);
        }
        while (!byId.isEmpty()) {
            SessionState longestIdle = byId.values().iterator().next();
            if (activeMillis - longestIdle.touchedMillis <= lifetimeMillis) {
                break;
            }
            close(longestIdle.id());
        }
    }

    /**
     * Sets the log's time back to the latest timestamp, if it is still the time that a majority of the clocks found
     * wrong.
     */
    public boolean rewind(long wrongMillis) {
        boolean applies = nowMillis == wrongMillis;
        nowMillis = applies ? lastStampMillis : nowMillis;
        return applies;
    }

    /** A new session, or null if there are too many. */
    public @Nullable SessionState open(PeerIdentity owner) {
        if (byId.size() >= MAX_SESSIONS) {
            return null;
        }
        // Ids derive from the time, so that a cluster that lost its state does not mistake an old client for a new one.
        lastId = Math.max(lastId + 1, nowMillis << 16);
        byId.put(lastId, new SessionState(lastId, owner, subscriptions, new ByteBudget(maxResultBytes)));
        return touch(lastId);
    }

    /**
     * The session with an id that its client chose, opened if necessary. Null if there are too many sessions, or if
     * this one has another owner.
     */
    public @Nullable SessionState open(long id, PeerIdentity owner) {
        if (byId.size() < MAX_SESSIONS && !byId.containsKey(id)) {
            byId.put(id, new SessionState(id, owner, subscriptions, new ByteBudget(maxResultBytes)));
        }
        return resume(id, owner);
    }

    /** As {@link #resume}, but it changes nothing. */
    public @Nullable SessionState peek(long id, PeerIdentity caller) {
        SessionState session = byId.get(id);
        return session != null && session.owner().equals(caller) ? session : null;
    }

    /** As {@link #touch}, but null unless the caller owns the session. */
    public @Nullable SessionState resume(long id, PeerIdentity caller) {
        return peek(id, caller) == null ? null : touch(id);
    }

    /** Renews the session's lifetime. Null if the session has ended. */
    public @Nullable SessionState touch(long id) {
        SessionState session = byId.remove(id);
        if (session != null) {
            session.touchedMillis = activeMillis;
            byId.put(id, session);
        }
        return session;
    }

    public void close(long id) {
        SessionState session = byId.remove(id);
        if (session != null) {
            session.end();
        }
    }

    public void closeAll() {
        List.copyOf(byId.keySet()).forEach(this::close);
    }

    /** The sessions whose commands have waited, since the previous call, for a client that acknowledges no results. */
    public List<SessionState> stuck() {
        return byId.values().stream().filter(SessionState::isStuck).toList();
    }

    /** A command's reply slot; null if its client has acknowledged it, or its session has ended. */
    public @Nullable ReplySlot find(long sessionId, long number) {
        SessionState session = byId.get(sessionId);
        return session == null ? null : session.find(number);
    }

    /** Begins a snapshot. Call the supplier once every command that now has a sequence number has been released. */
    public Supplier<Saved> beginSnapshot() {
        ByteSlice clock = new Encoder()
                .number(lastId)
                .number(lastStampMillis)
                .number(nowMillis)
                .number(activeMillis)
                .number(nextSequenceNumber)
                .number(firings)
                .number(restoring)
                .done();
        List<SessionState.Saved> sessions =
                byId.values().stream().map(SessionState::save).toList();
        long snapshotSequenceNumber = nextSequenceNumber;
        return () -> new Saved(clock, sessions, subscriptions.saveEvents(snapshotSequenceNumber));
    }

    public void loadClock(Decoder in) {
        lastId = in.number();
        lastStampMillis = in.number();
        nowMillis = in.number();
        activeMillis = in.number();
        nextSequenceNumber = in.number();
        firings = in.number();
        restoring = in.number();
    }

    /** Sessions are loaded in the order saved. */
    public void loadSession(Decoder in) {
        SessionState session = SessionState.read(in, subscriptions, new ByteBudget(maxResultBytes));
        if (byId.put(session.id(), session) != null || byId.size() > MAX_SESSIONS) {
            throw new MalformedException("a session comes twice, or there are too many");
        }
    }

    /** Slots are loaded in the order saved, after their session. */
    public void loadSlot(long sessionId, long number, long sequenceNumber, @Nullable Outcome outcome) {
        SessionState session = byId.get(sessionId);
        if (session == null) {
            throw new MalformedException("a command comes before its session");
        }
        // Session ordering matters only for commands that get their sequence number as soon as they are logged, and in
        // a snapshot those are done.
        ReplySlot slot = session.addSlot(number, SessionOrdering.ANY);
        slot.assignSequenceNumber(sequenceNumber);
        if (outcome != null) {
            if (outcome.kind() == Outcome.Kind.PARTS) {
                // Parse the parts now, or damage would show only in some later digest.
                outcome.parts();
            }
            slot.charge(outcome);
            slot.answer(outcome);
        }
    }

    public void loadEvent(Decoder in) {
        subscriptions.loadEvent(byId.get(in.number()), in);
    }
}
