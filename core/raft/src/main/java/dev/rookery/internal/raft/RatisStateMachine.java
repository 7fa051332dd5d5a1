package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What Ratis takes for the state machine. It brings the host up to the log, by entries or by a snapshot. A position is an
 * index plus one. Of a snapshot, Ratis knows only where it stands.
 */
final class RatisStateMachine extends BaseStateMachine {
    /** What the engine hears, on Ratis's threads. */
    interface Observer {
        void roleChanged();

        void failed(Throwable cause);

        /** Whether this replica should take over from a leader that asks it to. */
        boolean isFitToLead();

        /** Tells the host of the members, since it must find the peer among them. Gives the peers to try in turn. */
        List<Integer> donors() throws InterruptedException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(RatisStateMachine.class);
    private static final CompletableFuture<Message> DONE = CompletableFuture.completedFuture(Message.EMPTY);

    private final String name;
    private final LogIntegrityMonitor guard;
    private final EngineListener host;
    private final Observer observer;
    private final long pauseMillis;
    private final ExecutorService restorer;
    private final AppendSerializer serializer;
    /** Held while the host is given entries or a snapshot. */
    private final ReentrantLock turn = new ReentrantLock(true);

    private final ReadWriteLock compaction = new ReentrantReadWriteLock();
    private final AtomicReference<LogPosition> snapshot;
    /** The notice whose snapshot the host has, until Ratis has taken that in. */
    private final AtomicReference<@Nullable TermIndex> answeredNotice = new AtomicReference<>();

    private final Object interruption = new Object();
    private @Nullable Thread delivering;
    private boolean stopped;
    private volatile long position;
    private volatile boolean hostHasEntries;
    /** How far the group was when this replica first heard from a leader. */
    private volatile long groupsPosition = Long.MAX_VALUE;

    private volatile CompletableFuture<@Nullable TermIndex> restore = CompletableFuture.completedFuture(null);
    private int failures;

    RatisStateMachine(String name, EngineSettings settings, EngineListener host, Observer observer) throws IOException {
        this.name = name;
        this.guard = new LogIntegrityMonitor(settings, host, observer::failed);
        this.host = host;
        this.observer = observer;
        this.pauseMillis = settings.leaderTimeout().toMillis() / 10;
        this.restorer = Executors.newSingleThreadExecutor(task ->
                new Thread(task, "rookery-raft-restore-" + settings.self().replica()));
        this.serializer = new AppendSerializer(
                settings.leaderTimeout(),
                2 * RatisProperties.maxProposedBytes(settings),
                cause -> observer.failed(new IOException(
                        "Its log takes no more entries (" + cause.getMessage() + "); start it again.", cause)));
        this.snapshot = new AtomicReference<>(settings.snapshot());
        this.position = settings.snapshot().position();
        setLastAppliedTermIndex(termIndex(settings.snapshot()));
    }

    LogIntegrityMonitor guard() {
        return guard;
    }

    AppendSerializer serializer() {
        return serializer;
    }

    /** While it is held, neither the log's start nor the latest snapshot moves. */
    Lock logKeeper() {
        return compaction.readLock();
    }

    /**
     * Keeps the log since the snapshot before, for a follower that lags a little or has just fetched that one. A fetched
     * snapshot is left for Ratis to take in: a purge would tell it too early, and have it look for entries that it lacks.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Files that stay go with the next.
    void compact(RaftLog log, LogPosition next) {
        compaction.writeLock().lock();
        try {
            LogPosition previous = isRestoring() ? next : stored(next);
            if (previous.position() > 0 && previous.position() < next.position() && log.isOpened()) {
                log.purge(previous.position() - 1);
            }
        } finally {
            compaction.writeLock().unlock();
        }
    }

    /** Returns the one before it. */
    private LogPosition stored(LogPosition next) {
        return snapshot.getAndUpdate(last -> next.position() > last.position() ? next : last);
    }

    boolean isFitToLead() {
        return observer.isFitToLead() && !guard.needsRepair();
    }

    boolean hasCaughtUp() {
        return position >= groupsPosition && !guard.needsRepair();
    }

    boolean isRestoring() {
        return !restore.isDone();
    }

    /** Whether the host is being given entries or a snapshot. */
    boolean waitsForHost() {
        return hostHasEntries || isRestoring() || answeredNotice.get() != null;
    }

    /** Delivers no more, and frees a delivery that the host holds up. */
    void stop() {
        synchronized (interruption) {
            stopped = true;
            if (delivering != null) {
                delivering.interrupt();
            }
        }
        restorer.shutdownNow();
    }

    void awaitStop() throws InterruptedException {
        restorer.awaitTermination(1, TimeUnit.MINUTES);
    }

    /** A leader repeats its notice as fast as it is answered. */
    void beforeNotice() throws InterruptedException {
        try {
            restore.get(pauseMillis, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException stillToDo) {
            // Ratis answers accordingly.
        }
    }

    /**
     * Ratis takes in a fetched snapshot at the next notice, and refuses entries until then. A new leader that has a longer
     * log sends none, so this makes one up in its name.
     */
    void beforeAppend(RaftServer server, AppendEntriesRequestProto append) throws IOException {
        if (groupsPosition == Long.MAX_VALUE) {
            groupsPosition = 1
                    + append.getCommitInfosList().stream()
                            .mapToLong(CommitInfoProto::getCommitIndex)
                            .max()
                            .orElse(0);
        }
        TermIndex notice = answeredNotice.get();
        if (notice != null) {
            server.installSnapshot(InstallSnapshotRequestProto.newBuilder()
                    .setServerRequest(append.getServerRequest())
                    .setLeaderTerm(append.getLeaderTerm())
                    .setNotification(InstallSnapshotRequestProto.NotificationProto.newBuilder()
                            .setFirstAvailableTermIndex(notice.toProto()))
                    .build());
        }
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        guard.attach(server.getDivision(group), storage);
    }

    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            guard.flushing();
            return CompletableFuture.allOf();
        } catch (UncheckedIOException e) {
            // Ratis then fails this write and all later ones.
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public CompletableFuture<Void> truncate(long index) {
        guard.truncating(index);
        return CompletableFuture.allOf();
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto members) {
        guard.membersWritten();
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        deliver(
                entry.getTerm(),
                entry.getIndex(),
                List.of(entry.getStateMachineLogEntry().getLogData().toByteArray()));
        return DONE;
    }

    /** An entry of Ratis's own. A read index can stand on it, so the host hears of it too. */
    @Override
    public void notifyTermIndexUpdated(long term, long index) {
        deliver(term, index, List.of());
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        LogPosition latest = requireNonNull(snapshot.get());
        return latest.position() == 0
                ? null
                : new FileListSnapshotInfo(List.of(), latest.term(), latest.position() - 1);
    }

    @Override
    public CompletableFuture<@Nullable TermIndex> notifyInstallSnapshotFromLeader(
            RoleInfoProto role, TermIndex firstInLog) {
        // Every new member gets a notice, also if the leader still has the whole log.
        if (firstInLog.getIndex() == 0) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<@Nullable TermIndex> next = new CompletableFuture<>();
        restore = next;
        restorer.execute(() -> {
            try {
                TermIndex restored = termIndex(fetch(firstInLog.getIndex()));
                answeredNotice.set(firstInLog);
                next.complete(restored);
            } catch (InterruptedException | ExecutionException | RuntimeException e) {
                next.completeExceptionally(e);
            }
        });
        return next;
    }

    @Override
    public void pause() {
        answeredNotice.set(null);
    }

    /** Ratis asks only to assert this, when it has had the state machine paused. */
    @Override
    public LifeCycle.State getLifeCycleState() {
        return LifeCycle.State.PAUSED;
    }

    @Override
    public void reinitialize() {
        setLastAppliedTermIndex(termIndex(requireNonNull(snapshot.get())));
    }

    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        observer.roleChanged();
    }

    @Override
    public void notifyLeaderReady() {
        groupsPosition = Math.min(groupsPosition, position);
        observer.roleChanged();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        observer.roleChanged();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        guard.failed(cause);
    }

    /** Ratis calls it just before it closes the log, also when it closes by itself. */
    @Override
    public void close() throws IOException {
        RatisLogCache.endEviction(getServer().join().getDivision(getGroupId()).getRaftLog());
        guard.close();
    }

    private void deliver(long term, long index, List<byte[]> entries) {
        turn.lock();
        try {
            guard.committed(term, index + 1);
            if (index >= position && enter()) {
                giveToHost(index + 1, term, entries);
                position = index + 1;
            }
        } catch (Throwable e) {
            observer.failed(e);
        } finally {
            leave();
            turn.unlock();
        }
        setLastAppliedTermIndex(TermIndex.valueOf(term, index));
    }

    private void giveToHost(long at, long term, List<byte[]> entries) throws InterruptedException {
        hostHasEntries = true;
        try {
            host.deliver(at, term, entries);
        } finally {
            hostHasEntries = false;
        }
    }

    private boolean enter() {
        synchronized (interruption) {
            delivering = stopped ? null : Thread.currentThread();
            return !stopped;
        }
    }

    /** The thread is Ratis's, and an interrupt would close the files that it reads. */
    private void leave() {
        synchronized (interruption) {
            delivering = null;
            Thread.interrupted();
        }
    }

    private LogPosition fetch(long minPosition) throws InterruptedException, ExecutionException {
        turn.lockInterruptibly();
        try {
            List<Integer> donors = observer.donors();
            LogPosition restored = host.restore(donors.get(failures % donors.size()), Math.max(minPosition, position))
                    .get();
            failures = 0;
            position = restored.position();
            stored(restored);
            guard.committed(restored.term(), restored.position());
            return restored;
        } catch (ExecutionException e) {
            failures++;
            LOG.warn("{} got no snapshot, and will try again: {}", name, e.getMessage());
            Thread.sleep(pauseMillis * Math.min(failures, 10));
            throw e;
        } finally {
            turn.unlock();
        }
    }

    private static TermIndex termIndex(LogPosition checkpoint) {
        return TermIndex.valueOf(checkpoint.term(), checkpoint.position() - 1);
    }
}
