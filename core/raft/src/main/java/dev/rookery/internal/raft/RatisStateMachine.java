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
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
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
import org.apache.ratis.server.raftlog.RaftLogIOException;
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
 * The state machine that Ratis sees. It brings the host up to date, by delivering entries or by having it fetch a
 * snapshot. A position is a Ratis index plus one. Ratis knows only a snapshot's term and index, not its content.
 */
final class RatisStateMachine extends BaseStateMachine {
    /** Callbacks to the engine, on Ratis's threads. */
    interface Observer {
        void roleChanged();

        void failed(Throwable cause);

        /** Whether this replica should take over from a leader that asks it to. */
        boolean isFitToLead();

        /**
         * Returns the peers to ask for a snapshot, in order. It first tells the host the members, since the host must
         * look up the peer among them.
         */
        List<Integer> snapshotSources() throws InterruptedException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(RatisStateMachine.class);
    private static final CompletableFuture<Message> DONE = CompletableFuture.completedFuture(Message.EMPTY);

    /** A host that is further behind gets its entries from Ratis's thread, since they may have to be read. */
    private static final int MAX_ENTRIES_AT_ONCE = 256;

    private final String name;
    private final LogIntegrityMonitor integrityMonitor;
    private final EngineListener host;
    private final Observer observer;
    private final long pauseMillis;
    private final ExecutorService restorer;

    /** Held while the host is given entries or a snapshot. */
    private final ReentrantLock deliveryLock = new ReentrantLock(true);

    /** The index up to which the log is to be purged, once Ratis has applied it. */
    private final AtomicLong purgeIndex = new AtomicLong(RaftLog.INVALID_LOG_INDEX);

    private final AtomicReference<LogPosition> snapshot;
    /**
     * The snapshot notification for which the host has fetched a snapshot, until Ratis has registered that snapshot.
     */
    private final AtomicReference<@Nullable TermIndex> answeredNotification = new AtomicReference<>();

    private final LogCacheEviction eviction = new LogCacheEviction();
    private final Object interruption = new Object();
    private @Nullable Thread delivering;
    private volatile boolean stopped;
    private volatile RaftServer.@Nullable Division division;
    private volatile long position;
    private volatile boolean hostHasEntries;
    /** The group's commit position when this replica first heard from a leader. */
    private volatile long groupsPosition = Long.MAX_VALUE;

    private volatile CompletableFuture<@Nullable TermIndex> restore = CompletableFuture.completedFuture(null);
    private int failures;

    RatisStateMachine(String name, EngineSettings settings, EngineListener host, Observer observer) throws IOException {
        this.name = name;
        this.integrityMonitor = new LogIntegrityMonitor(settings, host, observer::failed);
        this.host = host;
        this.observer = observer;
        this.pauseMillis = settings.leaderTimeout().toMillis() / 10;
        this.restorer = Executors.newSingleThreadExecutor(task ->
                new Thread(task, "rookery-raft-restore-" + settings.self().replica()));

        this.snapshot = new AtomicReference<>(settings.snapshot());
        this.position = settings.snapshot().position();
        setLastAppliedTermIndex(termIndex(settings.snapshot()));
    }

    LogIntegrityMonitor integrityMonitor() {
        return integrityMonitor;
    }

    /** The position up to which the host has the log. */
    long position() {
        return position;
    }

    /**
     * Purges the log up to the previous snapshot, and keeps the rest for a follower that lags a little or has just
     * fetched that snapshot. Nothing is purged for a snapshot that is being fetched: Ratis would learn of it too early,
     * and look for entries that it lacks.
     */
    void compact(LogPosition next, long firstIndexToKeep) {
        LogPosition previous = isRestoring() ? next : stored(next);
        if (previous.position() < next.position()) {
            purgeIndex.accumulateAndGet(Math.min(previous.position(), firstIndexToKeep) - 1, Math::max);
            purgeIfApplied();
        }
    }

    /** The host can be ahead of Ratis's thread that applies entries, and that thread still reads each one. */
    @SuppressWarnings("FutureReturnValueIgnored") // The next purge deletes any files that remain.
    private void purgeIfApplied() {
        long index = purgeIndex.get();
        if (index >= 0
                && index <= getLastAppliedTermIndex().getIndex()
                && purgeIndex.compareAndSet(index, RaftLog.INVALID_LOG_INDEX)
                && log().isOpened()) {
            log().purge(index);
        }
    }

    private RaftLog log() {
        return requireNonNull(division).getRaftLog();
    }

    /** Records a snapshot unless a newer one is known, and returns the previous snapshot. */
    private LogPosition stored(LogPosition next) {
        return snapshot.getAndUpdate(last -> next.position() > last.position() ? next : last);
    }

    boolean isFitToLead() {
        return observer.isFitToLead() && !integrityMonitor.needsRepair();
    }

    boolean maySendCoveredEntry(byte[] entry) {
        return host.maySendCoveredEntry(entry);
    }

    boolean hasCaughtUp() {
        return position >= groupsPosition && !integrityMonitor.needsRepair();
    }

    boolean isRestoring() {
        return !restore.isDone();
    }

    /** Whether the host is being given entries or a snapshot. */
    boolean waitsForHost() {
        return hostHasEntries || isRestoring() || answeredNotification.get() != null;
    }

    /** Stops delivering, and interrupts a delivery that is blocked in the host. */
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

    /** Whether the host has fetched a snapshot that {@link #beforeAppend} must register. */
    boolean hasUnregisteredSnapshot() {
        return answeredNotification.get() != null;
    }

    /**
     * Ratis registers a fetched snapshot at the next snapshot notification, and refuses entries until then. A new
     * leader that has a longer log sends no notification, so this method makes one in that leader's name.
     */
    void beforeAppend(RaftServer server, AppendEntriesRequestProto append) throws IOException {
        if (groupsPosition == Long.MAX_VALUE) {
            groupsPosition = append.getLeaderCommit() + 1;
        }
        TermIndex notice = answeredNotification.get();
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
        division = server.getDivision(group);
        integrityMonitor.attach(server.getDivision(group), storage);
    }

    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            integrityMonitor.flushing();
            return CompletableFuture.allOf();
        } catch (UncheckedIOException e) {
            // Ratis then fails this write and all later ones.
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public CompletableFuture<Void> truncate(long index) {
        integrityMonitor.truncating(index);
        return CompletableFuture.allOf();
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto members) {
        integrityMonitor.membersWritten();
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        deliver(entry.getTerm(), entry.getIndex(), List.of(LogEntryArray.of(entry)));
        return DONE;
    }

    /**
     * Called for Ratis's own entries. A read index can point at such an entry, so the host is told its position too.
     */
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
        // Every new member gets a notification, even if the leader still has the whole log.
        if (firstInLog.getIndex() == 0) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<@Nullable TermIndex> next = new CompletableFuture<>();
        restore = next;
        restorer.execute(() -> {
            try {
                TermIndex restored = termIndex(fetch(firstInLog.getIndex()));
                answeredNotification.set(firstInLog);
                next.complete(restored);
            } catch (InterruptedException | ExecutionException | RuntimeException e) {
                next.completeExceptionally(e);
            }
        });
        return next;
    }

    @Override
    public void pause() {
        answeredNotification.set(null);
    }

    /** Ratis calls this only to assert that the state machine is paused, after it has called {@link #pause}. */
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
        integrityMonitor.failed(cause);
    }

    /** Ratis calls it just before it closes the log, also when it closes by itself. */
    @Override
    public void close() throws IOException {
        RatisInternals.endEviction(log());
        integrityMonitor.close();
    }

    /**
     * Gives the host the entries that have just been committed, ahead of Ratis's thread, which then skips them. Does
     * not wait for the host. Returns false if that thread has to go on at once.
     */
    boolean tryDeliverCommitted() {
        long end = log().getLastCommittedIndex() + 1;
        if (end <= position || end - position > MAX_ENTRIES_AT_ONCE || !deliveryLock.tryLock()) {
            return false;
        }
        try {
            for (long index = position; index < end; index++) {
                LogEntryProto entry = stopped ? null : committedEntry(index);
                // Ratis stores a configuration before the host may pass it.
                if (entry == null || !entry.hasStateMachineLogEntry()) {
                    return false;
                }
                integrityMonitor.committed(entry.getTerm(), index + 1);
                if (!host.tryDeliver(index + 1, entry.getTerm(), List.of(LogEntryArray.of(entry)))) {
                    return false;
                }
                position = index + 1;
            }
            return true;
        } catch (Throwable e) {
            observer.failed(e);
            return false;
        } finally {
            deliveryLock.unlock();
        }
    }

    /** Null if the log cannot give it. Ratis's thread then meets the same fault, and deals with it. */
    private @Nullable LogEntryProto committedEntry(long index) {
        try {
            return log().get(index);
        } catch (RaftLogIOException | IllegalStateException e) {
            return null;
        }
    }

    private void deliver(long term, long index, List<byte[]> entries) {
        if (index >= position || integrityMonitor.needsRepair()) {
            deliverUnlessAhead(term, index, entries);
        }
        setLastAppliedTermIndex(TermIndex.valueOf(term, index));
        eviction.applied(requireNonNull(division), index);
        purgeIfApplied();
    }

    private void deliverUnlessAhead(long term, long index, List<byte[]> entries) {
        deliveryLock.lock();
        try {
            integrityMonitor.committed(term, index + 1);
            if (index >= position && enter()) {
                giveToHost(index + 1, term, entries);
                position = index + 1;
            }
        } catch (Throwable e) {
            observer.failed(e);
        } finally {
            leave();
            deliveryLock.unlock();
        }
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

    /** Clears any interrupt: the thread belongs to Ratis, and an interrupt would close the files that it reads. */
    private void leave() {
        synchronized (interruption) {
            delivering = null;
            Thread.interrupted();
        }
    }

    private LogPosition fetch(long minPosition) throws InterruptedException, ExecutionException {
        deliveryLock.lockInterruptibly();
        try {
            List<Integer> sources = observer.snapshotSources();
            LogPosition restored = host.restore(sources.get(failures % sources.size()), Math.max(minPosition, position))
                    .get();
            failures = 0;
            position = restored.position();
            stored(restored);
            integrityMonitor.committed(restored.term(), restored.position());
            return restored;
        } catch (ExecutionException e) {
            failures++;
            LOG.warn("{} got no snapshot, and will try again: {}", name, e.getMessage());
            Thread.sleep(pauseMillis * Math.min(failures, 10));
            throw e;
        } finally {
            deliveryLock.unlock();
        }
    }

    private static TermIndex termIndex(LogPosition checkpoint) {
        return TermIndex.valueOf(checkpoint.term(), checkpoint.position() - 1);
    }
}
