package dev.rookery.internal.raft;

import dev.rookery.internal.socket.SocketLoop;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.AwaitForSignal;
import org.jspecify.annotations.Nullable;

/**
 * Takes an entry from its fsync to the host on the loop's thread. Ratis would wake a thread for each step: one to reply
 * to the leader, one to compute the commit index, and one to apply the entry. The loop runs the same code of Ratis's
 * in their place, and leaves to them whatever can block: a change of members or of leader, and a host that is behind.
 */
final class CommitFastPath {
    private final SocketLoop loop;
    private final RatisStateMachine stateMachine;
    private final UpdaterSignal updater = new UpdaterSignal();
    private final AtomicInteger transfers = new AtomicInteger();
    private volatile @Nullable Attached attached;
    private volatile @Nullable Thread logWriter;
    private volatile boolean updaterIsBehind;

    /** The highest index that any follower has acknowledged. */
    private volatile long acknowledgedIndex = RaftLog.INVALID_LOG_INDEX;

    /** This field and the next are for the loop's thread. */
    private @Nullable LeaderState leader;

    private boolean deliveryIsDue;

    /** @param requestCommit has Ratis's own thread compute the commit index */
    private record Attached(RaftServer.Division division, RaftLog log, Runnable requestCommit) {}

    CommitFastPath(SocketLoop loop, RatisStateMachine stateMachine) {
        this.loop = loop;
        this.stateMachine = stateMachine;
    }

    /** Called once the server has started. Until then, Ratis's own threads do all of this work. */
    void attach(RaftServer.Division division) {
        RaftLog log = division.getRaftLog();
        Attached parts = new Attached(division, log, RatisInternals.flushListener(log));
        attached = parts;
        RatisInternals.setFlushListener(log, () -> flushed(parts));
        RatisInternals.wrapServerExecutor(division, pool -> new ReplyExecutor(division, pool));
        RatisInternals.setUpdaterSignal(division, updater);
    }

    /** Between this call and {@link #transferEnded}, Ratis hears of each acknowledgement, as its transfer needs. */
    void transferStarted() {
        transfers.incrementAndGet();
    }

    void transferEnded() {
        transfers.decrementAndGet();
    }

    boolean isTransferring() {
        return transfers.get() > 0;
    }

    /** Lets Ratis do its bookkeeping for the entries that the loop has delivered. Any thread may call this. */
    void tick() {
        if (updaterIsBehind) {
            updaterIsBehind = false;
            updater.wake();
        }
    }

    /** A follower's match index has risen. For the loop's thread. */
    void acknowledged(LeaderState state, FollowerInfo follower) {
        Attached parts = attached;
        leader = state;
        // The log's writer raises the flush index and then reads this field, so one of the two threads sees both.
        long before = acknowledgedIndex;
        acknowledgedIndex = Math.max(before, follower.getMatchIndex());
        if (parts == null || isTransferring() || state.isFollowerBootstrapping(follower)) {
            state.onFollowerSuccessAppendEntries(follower);
        } else if (Math.min(follower.getMatchIndex(), parts.log().getFlushIndex())
                > parts.log().getLastCommittedIndex()) {
            commit(parts);
        }
    }

    /** On the log's writer, after each fsync. Ratis commits nothing that the leader itself has not fsynced. */
    private void flushed(Attached parts) {
        logWriter = Thread.currentThread();
        if (!parts.division().getInfo().isLeader()) {
            return;
        }
        if (!hasSettledMembers(parts)
                || parts.division().getRaftConf().getCurrentPeers().size() == 1) {
            parts.requestCommit().run();
        } else if (acknowledgedIndex > parts.log().getLastCommittedIndex()) {
            loop.execute(() -> commit(parts));
        }
    }

    private void commit(Attached parts) {
        synchronized (parts.division()) {
            try {
                if (leader == null || !hasSettledMembers(parts) || !RatisInternals.updateCommit(leader)) {
                    parts.requestCommit().run();
                }
            } catch (IllegalStateException e) {
                if (parts.log().isOpened()) {
                    throw e;
                }
            }
        }
    }

    /** Committing a configuration can make Ratis sleep, and close the server. */
    private static boolean hasSettledMembers(Attached parts) {
        return parts.division().getRaftConf().getLogEntryIndex() <= parts.log().getLastCommittedIndex();
    }

    private void deliver() {
        deliveryIsDue = false;
        if (stateMachine.tryDeliverCommitted()) {
            updaterIsBehind = true;
        } else {
            updater.wake();
        }
    }

    /**
     * Wakes Ratis's thread that applies entries, unless the loop can deliver them. Ratis's own signal is lost if that
     * thread is just about to wait, which delays an entry by 100 ms.
     */
    private final class UpdaterSignal extends AwaitForSignal {
        private final BlockingQueue<Boolean> signals = new ArrayBlockingQueue<>(1);

        UpdaterSignal() {
            super("updater");
        }

        @Override
        public void signal() {
            if (!loop.inLoop()) {
                wake();
            } else if (!deliveryIsDue) {
                deliveryIsDue = true;
                // The second turn in the queue lets the reply to the leader leave first.
                loop.execute(() -> loop.execute(CommitFastPath.this::deliver));
            }
        }

        @Override
        public boolean await(long time, TimeUnit unit) throws InterruptedException {
            return signals.poll(time, unit) != null;
        }

        void wake() {
            signals.offer(true);
        }
    }

    /** Ratis's pool for the server, except that the loop makes the replies to AppendEntries requests. */
    private final class ReplyExecutor extends AbstractExecutorService {
        private final RaftServer.Division division;
        private final ExecutorService pool;

        ReplyExecutor(RaftServer.Division division, ExecutorService pool) {
            this.division = division;
            this.pool = pool;
        }

        /** The loop holds the server's lock when it passes a request, and not when Ratis starts a blocking call. */
        @Override
        public void execute(Runnable task) {
            if (Thread.currentThread().equals(logWriter) || (loop.inLoop() && Thread.holdsLock(division))) {
                loop.executeNowOrLater(task);
            } else {
                pool.execute(task);
            }
        }

        @Override
        public void shutdown() {
            pool.shutdown();
        }

        @Override
        public List<Runnable> shutdownNow() {
            return pool.shutdownNow();
        }

        @Override
        public boolean isShutdown() {
            return pool.isShutdown();
        }

        @Override
        public boolean isTerminated() {
            return pool.isTerminated();
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
            return pool.awaitTermination(timeout, unit);
        }
    }
}
