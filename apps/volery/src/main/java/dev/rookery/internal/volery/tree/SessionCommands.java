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
 * The life of a session, by the log's time.
 *
 * <p>Its timeout runs in two halves, each a timer. When a partition comes back from an outage, one of them is overdue, and not both; so
 * sessions that nobody could renew meanwhile survive.
 */
public final class SessionCommands {
    /** In place of an epoch: there is no such session, or not for this caller. */
    public static final long GONE = 0;

    /** The ephemerals that one command removes. With the limits on paths and ACLs, that keeps it within those of the library. */
    static final int MAX_REMOVED = 128;

    private static final int MAX_RENEWAL_MILLIS = 2000;
    private static final String TIMER = "expiry";

    private SessionCommands() {}

    /** A gateway renews a session at most this often, so a renewal lasts this much longer than the timeout. */
    public static int renewalMillis(int timeoutMillis) {
        return Math.min(MAX_RENEWAL_MILLIS, timeoutMillis / 4);
    }

    /** Starts a session, or takes it from the connection that had it. Returns the new epoch, or {@link #GONE}. */
    public record Attach(long session, String secret, int timeoutMillis, boolean fresh) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Shards.fence(session), Shards.home(session));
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

    /** Starts the timeout afresh. Returns the current epoch, or {@link #GONE}. */
    public record Renew(long session, String secret) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return atHome(session);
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

    /** The end of the first half. However late it comes, that is added to the second, up to a whole timeout. */
    @WireName("Doubt")
    public record MarkSuspect(long session, long dueMillis) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return atHome(session);
        }

        public void run(StateAccess state) {
            int halfMillis = Objects.requireNonNull(fence(state, session)).timeoutMillis / 2;
            long lateMillis = Math.min(halfMillis, Math.max(0, state.nowMillis() - dueMillis));
            state.schedule(
                    Shards.home(session), TIMER, state.nowMillis() + halfMillis + lateMillis, new End(session, GONE));
        }
    }

    /**
     * Ends a session, and removes ephemerals. If some remain it says so, and sets a timer to go on.
     *
     * @param epoch that of the connection that closes it, or {@link #GONE} for a timer
     */
    public record End(long session, long epoch) implements DataDependent<Ending> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Shards.fence(session), Shards.home(session));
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
            RequestFootprint reach = new RequestFootprint();
            paths.forEach(path -> reach.node(path).node(ZnodePaths.parent(path)));
            // It goes to every partition anyway. With all shards, it never has to ask twice, and follows all that the
            // session did.
            state.need(Footprint.writes(Shards.keys(Shards.ALL)).and(reach.ahead()));
            ZxidClock journal = new ZxidClock(state, Shards.ALL, 0);
            PendingTxn txn = new PendingTxn(state, journal);
            paths.forEach(path -> txn.delete(path, Objects.requireNonNull(txn.find(path))));
            txn.commit();
            journal.publish();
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
