package dev.rookery.internal.raft;

import dev.rookery.internal.socket.SocketLoop;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.TermIndexProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a leader's log to one follower, in place of Ratis's appender, which has a thread for that. It probes with one
 * request at a time until the follower's log matches, and then keeps a window of requests in flight. An entry leaves
 * while the leader still fsyncs it. Ratis decides what is committed. Any thread may call the public methods; the rest
 * runs on the loop.
 */
final class PipelinedAppender extends LogAppenderBase {
    private static final Logger OWN_LOG = LoggerFactory.getLogger(PipelinedAppender.class);
    private static final int MAX_REQUESTS_IN_FLIGHT = 64;

    /** How long a new commit index waits for an entry to carry it, before it gets a heartbeat of its own. */
    private static final long COMMIT_NOTICE_MILLIS = 2;

    private final RaftTransport transport;
    private final SocketLoop loop;
    private final CommitFastPath commits;
    private final ReadIndex readIndex;
    private final AppendRequests requests;
    private final RaftLog log;
    private final long maxBytesInFlight;
    private final AtomicBoolean sendIsDue = new AtomicBoolean();
    private final AtomicBoolean heartbeatIsDue = new AtomicBoolean();
    private final AtomicLong nextCallId = new AtomicLong();

    /** Checked after each request is made, since one that was made after the term ended can mix two leaders' logs. */
    private volatile boolean stopped;

    /** Rises whenever the appender starts to probe again. Requests of earlier rounds no longer count as in flight. */
    private int round;

    private long nextIndex;
    private boolean probing = true;
    /** The last entry that the follower is known to have, in this round. */
    private @Nullable TermIndexProto matched;
    /** The end of the snapshot that the follower has just reported. The next entry needs no previous one. */
    private long snapshotIndex = RaftLog.INVALID_LOG_INDEX;

    private int requestsInFlight;
    private long bytesInFlight;
    /** Whether a read of the log, or a snapshot notification, is under way. */
    private boolean waiting;

    private boolean pausedUntilTick;
    private boolean acknowledgedSinceTick;
    /** The commit index that the follower reaches by the requests sent so far. */
    private long sentCommit = RaftLog.INVALID_LOG_INDEX;

    private boolean noticeIsScheduled;

    PipelinedAppender(
            RaftServer.Division server,
            LeaderState leader,
            FollowerInfo follower,
            RaftTransport transport,
            CommitFastPath commits,
            ReadIndex readIndex,
            AppendRequests requests,
            long maxBytesInFlight) {
        super(server, leader, follower);
        this.transport = transport;
        this.loop = transport.loop();
        this.commits = commits;
        this.readIndex = readIndex;
        this.requests = requests;
        this.log = server.getRaftLog();
        this.maxBytesInFlight = maxBytesInFlight;
        this.nextIndex = follower.getNextIndex();
    }

    @Override
    public void start() {
        loop.execute(this::tick);
    }

    /** Ratis calls this under the server's lock, before the term or the log can change. */
    @Override
    public CompletableFuture<LifeCycle.State> stopAsync() {
        stopped = true;
        return CompletableFuture.completedFuture(LifeCycle.State.CLOSED);
    }

    @Override
    public boolean isRunning() {
        return !stopped && log.isOpened();
    }

    /** Ratis calls this only from the thread that {@link #start} would have started. */
    @Override
    public void run() {
        throw new UnsupportedOperationException("This appender has no thread.");
    }

    @Override
    public long getCallId() {
        return nextCallId.get();
    }

    @Override
    public Comparator<Long> getCallIdComparator() {
        return Comparator.naturalOrder();
    }

    @Override
    public void notifyLogAppender() {
        if (!sendIsDue.getAndSet(true)) {
            loop.execute(() -> {
                sendIsDue.set(false);
                send();
            });
        }
    }

    @Override
    public void triggerHeartbeat() {
        if (!heartbeatIsDue.getAndSet(true)) {
            loop.execute(() -> {
                heartbeatIsDue.set(false);
                guarded(this::sendHeartbeat);
            });
        }
    }

    /** Sends as much as the window allows. */
    void send() {
        guarded(() -> {
            while (!stopped
                    && !pausedUntilTick
                    && !waiting
                    && requestsInFlight < (probing ? 1 : MAX_REQUESTS_IN_FLIGHT)
                    && bytesInFlight < maxBytesInFlight
                    && (probing || nextIndex < log.getNextIndex())) {
                sendNext();
            }
            scheduleCommitNotice();
        });
    }

    private void tick() {
        guarded(() -> {
            loop.schedule(Math.max(1, getServer().properties().minRpcTimeoutMs() / 4), this::tick);
            pausedUntilTick = false;
            send();
            if (!acknowledgedSinceTick) {
                sendHeartbeat();
            }
            acknowledgedSinceTick = false;
        });
    }

    private void sendNext() {
        TermIndex previous = getPrevious(nextIndex);
        boolean isNewMember = getLeaderState().isFollowerBootstrapping(getFollower())
                && !getFollower().hasAttemptedToInstallSnapshot();
        if (isNewMember || nextIndex < log.getStartIndex() || (previous == null && nextIndex != snapshotIndex + 1)) {
            notifyOfSnapshot(log.getStartIndex());
        } else if (nextIndex > log.getLastCommittedIndex()) {
            long end = probing ? nextIndex + 1 : Long.MAX_VALUE;
            sendEntries(previous, requests.read(nextIndex, end));
        } else if (probing) {
            sendEntries(previous, List.of());
        } else {
            catchUp(previous);
        }
    }

    /** Committed entries may have to come from the disk, which must not hold up the other followers. */
    private void catchUp(@Nullable TermIndex previous) {
        int startRound = round;
        long first = nextIndex;
        waiting = true;
        transport.runBlocking(() -> guarded(() -> {
            AppendRequests.Backlog backlog = requests.readBacklog(first);
            loop.execute(() -> guarded(() -> {
                waiting = false;
                if (round == startRound && backlog.firstSendable() > first) {
                    notifyOfSnapshot(backlog.firstSendable());
                } else if (round == startRound) {
                    sendEntries(previous, backlog.entries());
                }
                send();
            }));
        }));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles the failure.
    private void sendEntries(@Nullable TermIndex previous, List<LogEntryProto> entries) {
        if (entries.isEmpty() && !probing) {
            // The log has been purged meanwhile.
            pausedUntilTick = true;
            return;
        }
        int startRound = round;
        long first = nextIndex;
        long callId = nextCallId.getAndIncrement();
        AppendEntriesRequestProto request = requests.create(previous == null ? null : previous.toProto(), entries);
        if (stopped) {
            return;
        }
        int bytes = request.getSerializedSize();
        TermIndexProto last = AppendRequests.lastEntry(request);
        nextIndex += entries.size();
        getFollower().updateNextIndex(nextIndex);
        sentCommit = Math.max(sentCommit, Math.min(request.getLeaderCommit(), nextIndex - 1));
        requestsInFlight++;
        bytesInFlight += bytes;
        transport
                .sendEntries(getFollowerId(), request)
                .whenComplete((reply, failure) -> guarded(() -> {
                    boolean accepted = failure == null && accepted(callId, reply);
                    if (round == startRound && accepted) {
                        requestsInFlight--;
                        bytesInFlight -= bytes;
                        probing = false;
                        acknowledgedSinceTick = true;
                        matched = last;
                    } else if (round == startRound) {
                        probeAgain(first, failure == null ? reply : null);
                    }
                    notifyLogAppender();
                }));
    }

    /** It names an entry that is acknowledged already, since it can overtake the entries in flight. */
    @SuppressWarnings("FutureReturnValueIgnored") // A lost heartbeat is followed by another.
    private void sendHeartbeat() {
        int startRound = round;
        long callId = nextCallId.getAndIncrement();
        TermIndexProto previous = matched;
        AppendEntriesRequestProto request = requests.create(previous, List.of());
        if (stopped) {
            return;
        }
        sentCommit = Math.max(sentCommit, Math.min(request.getLeaderCommit(), matchedIndex()));
        transport
                .call(getFollowerId(), RpcFrame.Kind.APPEND_ENTRIES, request, AppendEntriesReplyProto.parser())
                .thenAccept(reply -> guarded(() -> {
                    if (!accepted(callId, reply) && previous != null && round == startRound) {
                        probeAgain(previous.getIndex() + 1, reply);
                        notifyLogAppender();
                    }
                }));
    }

    private void scheduleCommitNotice() {
        long commit = Math.min(log.getLastCommittedIndex(), matchedIndex());
        if (sentCommit < commit && !noticeIsScheduled) {
            noticeIsScheduled = true;
            loop.schedule(
                    COMMIT_NOTICE_MILLIS,
                    () -> guarded(() -> {
                        noticeIsScheduled = false;
                        if (sentCommit < commit) {
                            sendHeartbeat();
                        }
                        scheduleCommitNotice();
                    }));
        }
    }

    private long matchedIndex() {
        return matched == null ? RaftLog.INVALID_LOG_INDEX : matched.getIndex();
    }

    /** Tells Ratis of a reply of any round, and returns whether the follower has accepted the request. */
    private boolean accepted(long callId, AppendEntriesReplyProto reply) {
        getFollower().updateLastRpcResponseTime();
        if (reply.getResult() == AppendResult.NOT_LEADER) {
            onFollowerTerm(reply.getTerm());
            return false;
        }
        readIndex.replied(this, callId, reply.getTerm());
        // A follower does not acknowledge entries again that it knows to be committed.
        long committed = Math.min(reply.getFollowerCommit(), log.getLastCommittedIndex());
        boolean success = reply.getResult() == AppendResult.SUCCESS;
        if (success && getFollower().updateMatchIndex(Math.max(reply.getMatchIndex(), committed))) {
            commits.acknowledged(getLeaderState(), getFollower());
        }
        return success;
    }

    /** Goes back after the request that began at {@code first} was refused, or was lost if there is no reply. */
    private void probeAgain(long first, @Nullable AppendEntriesReplyProto refusal) {
        boolean mismatch = refusal != null && refusal.getResult() == AppendResult.INCONSISTENCY;
        probeAt(
                refusal != null && mismatch
                        ? Math.max(Math.min(refusal.getNextIndex(), first), refusal.getFollowerCommit() + 1)
                        : first);
        pausedUntilTick = nextIndex == first;
    }

    private void probeAt(long index) {
        round++;
        nextIndex = Math.max(0, Math.min(index, log.getNextIndex()));
        getFollower().setNextIndex(nextIndex);
        probing = true;
        matched = null;
        snapshotIndex = RaftLog.INVALID_LOG_INDEX;
        sentCommit = RaftLog.INVALID_LOG_INDEX;
        requestsInFlight = 0;
        bytesInFlight = 0;
    }

    /** Tells the follower to fetch a snapshot, after which it can have the log from that index on. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles the failure.
    private void notifyOfSnapshot(long firstSendable) {
        TermIndex named = requests.entryAt(firstSendable);
        if (named == null) {
            // The log has been purged meanwhile.
            pausedUntilTick = true;
            return;
        }
        InstallSnapshotRequestProto notice = newInstallSnapshotNotificationRequest(named);
        if (stopped) {
            return;
        }
        waiting = true;
        transport
                .call(getFollowerId(), RpcFrame.Kind.INSTALL_SNAPSHOT, notice, InstallSnapshotReplyProto.parser())
                .whenComplete((reply, failure) -> guarded(() -> {
                    waiting = false;
                    pausedUntilTick = failure != null || !snapshotReplied(firstSendable, reply);
                    notifyLogAppender();
                }));
    }

    /** Returns whether the follower is ready for entries. */
    private boolean snapshotReplied(long namedIndex, InstallSnapshotReplyProto reply) {
        FollowerInfo follower = getFollower();
        follower.updateLastRpcResponseTime();
        switch (reply.getResult()) {
            case ALREADY_INSTALLED, SNAPSHOT_INSTALLED -> {
                follower.setSnapshotIndex(reply.getSnapshotIndex());
                follower.setAttemptedToInstallSnapshot();
                probeAt(reply.getSnapshotIndex() + 1);
                snapshotIndex = reply.getSnapshotIndex();
                return true;
            }
            case SUCCESS -> {
                // The follower holds the named entry, and has fetched nothing.
                follower.setAttemptedToInstallSnapshot();
                probeAt(namedIndex + 1);
                return true;
            }
            case SNAPSHOT_UNAVAILABLE -> {
                boolean wasNew = !follower.hasAttemptedToInstallSnapshot();
                follower.setAttemptedToInstallSnapshot();
                return wasNew;
            }
            case NOT_LEADER -> onFollowerTerm(reply.getTerm());
            default -> {}
        }
        return false;
    }

    /** If a step fails, the leader steps down, so that a new term gives the follower a new appender. */
    private void guarded(Runnable step) {
        try {
            if (isRunning()) {
                step.run();
            }
        } catch (RuntimeException e) {
            if (isRunning()) {
                stopped = true;
                OWN_LOG.warn("{} cannot send its log, and steps down", this, e);
                transport.runBlocking(() -> LeadershipTransfer.stepDown(getServer()));
            }
        }
    }
}
