package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.WireName;
import dev.rookery.internal.volery.wire.ZnodePaths;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The commands that create, renew and end sessions. Timeouts are measured in the log's time.
 *
 * <p>A timeout runs in two halves, each with its own timer. When a partition recovers from an outage, only one of the
 * two timers is overdue, so a session that could not be renewed during the outage survives.
 *
 * <p>They all run while a store is full, since a client needs a session to delete anything.
 */
public final class SessionCommands {
    /** Returned in place of an epoch if the session does not exist or the caller may not use it. */
    public static final long GONE = 0;

    /**
     * The most ephemerals that one command removes. With the limits on paths and ACLs, this keeps the command within
     * Rookery's size limits.
     */
    static final int MAX_REMOVED = 128;

    private static final int MAX_RENEWAL_MILLIS = 2000;
    private static final String TIMER = "expiry";

    private SessionCommands() {}

    /** A gateway renews a session at most this often, so a renewal lasts this much longer than the timeout. */
    public static int renewalMillis(int timeoutMillis) {
        return Math.min(MAX_RENEWAL_MILLIS, timeoutMillis / 4);
    }

    /** Starts a session, or takes it over from its previous connection. Returns the new epoch, or {@link #GONE}. */
    public record Attach(long session, String secret, int timeoutMillis, boolean fresh) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Shards.fence(session), Shards.home(session));
        }

        @Override
        public boolean runsWhenFull() {
            return true;
        }

        public long run(StateAccess state) {
            SessionEpoch old = fence(state, session);
            if (old == null ? !fresh : fresh || !old.secret.equals(secret)) {
                return GONE;
            }
            SessionEpoch fence = new SessionEpoch();
            fence.epoch = old == null ? 1 : old.epoch + 1;
            fence.secret = secret;
            fence.timeoutMillis = timeoutMillis;
            state.set(Shards.fence(session), "", fence);
            restartTimer(state, session, timeoutMillis);
            return fence.epoch;
        }
    }

    /** Restarts the session's timeout. Returns the current epoch, or {@link #GONE}. */
    public record Renew(long session, String secret) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return atHome(session);
        }

        @Override
        public boolean runsWhenFull() {
            return true;
        }

        public long run(StateAccess state) {
            SessionEpoch fence = fence(state, session);
            if (fence == null || !fence.secret.equals(secret)) {
                return GONE;
            }
            restartTimer(state, session, fence.timeoutMillis);
            return fence.epoch;
        }
    }

    /**
     * Runs when the first half of the timeout ends, and starts the second. If the timer fires late, the second half is
     * extended by the delay, to at most a full timeout.
     */
    @WireName("Doubt")
    public record MarkSuspect(long session, long dueMillis) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return atHome(session);
        }

        @Override
        public boolean runsWhenFull() {
            return true;
        }

        public void run(StateAccess state) {
            int halfMillis = Objects.requireNonNull(fence(state, session)).timeoutMillis / 2;
            long lateMillis = Math.min(halfMillis, Math.max(0, state.nowMillis() - dueMillis));
            state.schedule(
                    Shards.home(session), TIMER, state.nowMillis() + halfMillis + lateMillis, new End(session, GONE));
        }
    }

    /**
     * Ends a session and removes its ephemerals. If some may remain, returns {@link Ending#UNFINISHED} and sets a timer
     * to continue.
     *
     * @param epoch the epoch of the connection that closes the session, or {@link #GONE} if a timer does
     */
    public record End(long session, long epoch) implements DataDependent<Ending> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Shards.fence(session), Shards.home(session));
        }

        @Override
        public boolean runsWhenFull() {
            return true;
        }

        public Ending run(StateAccess state) {
            long current = SessionCommands.epoch(state, session);
            if (epoch != GONE && current != GONE && current != epoch) {
                return Ending.MOVED;
            }
            state.set(Shards.fence(session), "", null);
            List<String> paths = new Tree(state).ephemerals(session, ZnodePaths.ROOT, MAX_REMOVED);
            if (!paths.isEmpty()) {
                remove(state, paths);
            }
            if (paths.size() < MAX_REMOVED) {
                state.cancel(Shards.home(session), TIMER);
                return Ending.DONE;
            }
            state.schedule(Shards.home(session), TIMER, state.nowMillis(), new End(session, GONE));
            return Ending.UNFINISHED;
        }

        private static void remove(StateAccess state, List<String> paths) {
            RequestFootprint accessed = new RequestFootprint();
            paths.forEach(path -> accessed.node(path).node(ZnodePaths.parent(path)));
            // The command runs on every partition anyway. Declaring all shards avoids a second need(), and orders the
            // removal after all of the session's writes.
            state.need(Footprint.writes(Shards.keys(Shards.ALL)).and(accessed.ahead()));
            ZxidClock clock = new ZxidClock(state, Shards.ALL, 0);
            PendingTxn txn = new PendingTxn(state, clock);
            paths.forEach(path -> txn.delete(path, Objects.requireNonNull(txn.find(path))));
            txn.commit();
            clock.publish();
        }
    }

    public enum Ending {
        DONE,
        UNFINISHED,
        MOVED
    }

    static long epoch(StateAccess state, long session) {
        SessionEpoch fence = fence(state, session);
        return fence == null ? GONE : fence.epoch;
    }

    private static @Nullable SessionEpoch fence(StateAccess state, long session) {
        return state.get(SessionEpoch.class, Shards.fence(session), "");
    }

    private static Footprint atHome(long session) {
        return Footprint.reads(Shards.fence(session)).and(Footprint.writes(Shards.home(session)));
    }

    private static void restartTimer(StateAccess state, long session, int timeoutMillis) {
        long dueMillis = state.nowMillis() + renewalMillis(timeoutMillis) + timeoutMillis - timeoutMillis / 2;
        state.schedule(Shards.home(session), TIMER, dueMillis, new MarkSuspect(session, dueMillis));
    }
}
