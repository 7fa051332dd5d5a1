package dev.rookery.internal.snapshot.capture;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.environment.SnapshotOutput;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.transport.CoalescingTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a snapshot to disk whenever the log has grown by about half the size of the last snapshot. So a restart spends
 * about as long on the log as on the snapshot, snapshots write at most twice as many bytes as the log does, and the disk
 * holds a small multiple of the state. A checkpoint of a disk store costs only what has changed, so checkpoints come
 * after a fixed number of log bytes.
 */
public final class SnapshotScheduler implements SnapshotCoordinator.SnapshotConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotScheduler.class);
    /** The engine's approximate overhead for each log entry. */
    private static final int BYTES_PER_ENTRY = 64;

    /**
     * Failures in a row before a warning is logged. A snapshot can fail transiently, as during an election elsewhere.
     */
    private static final int FAILURES_BEFORE_WARNING = 5;

    /** A snapshot that an abort calls for waits this many times as long as the previous snapshot took. */
    private static final int BACKOFF_FACTOR = 10;

    /** So many checkpoints are taken while the log grows by {@code snapshot-after}. They bound a restart's replay. */
    private static final int CHECKPOINTS_PER_SNAPSHOT = 8;
    /** The same for a store that is larger than its cache, where most commands of a replay read the disk. */
    private static final int CHECKPOINTS_PER_SNAPSHOT_BEYOND_CACHE = 32;

    /**
     * A small state is saved once no command has come for this long. A node that is then killed and started with
     * another build, as during development, has no command to run again.
     */
    private static final long IDLE_MILLIS = 10_000;

    private static final long SMALL_BYTES = 16 << 20;

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final DurableStorage storage;
    private final SnapshotCoordinator snapshots;
    private final Runnable throttle;
    private final CoalescingTask idleCheck;
    private long sequenceNumberAtSnapshot;
    private long sequenceNumberAtIdleCheck;
    private long logBytes;
    private long logBytesAtSnapshot;
    private long dueBytes;
    private boolean busy;
    private int failures;
    private LogPosition checkpoint = LogPosition.START;
    private volatile @Nullable SnapshotOutput output;

    /**
     * The requests that wait for the next snapshot, and for the snapshot in progress. Each request has a connection, so
     * the connection limit bounds both lists.
     */
    private final List<CompletableFuture<Long>> waiting = new ArrayList<>();

    private final List<CompletableFuture<Long>> inProgress = new ArrayList<>();
    private volatile boolean urgent;
    private long savedPosition;
    private long savedBytes;
    private long begunMillis;
    private long backoffUntilMillis;
    private boolean backingOff;
    private boolean owesSnapshot;
    private boolean wasOwed;
    private boolean keepsEarlierForm;
    private boolean isOutdated;
    private boolean hasKnownLeader;
    private boolean closed;

    public SnapshotScheduler(
            ReplicaContext context, ReplicatedState state, DurableStorage storage, SnapshotCoordinator snapshots) {
        this.state = state;
        this.context = context;
        this.storage = storage;
        this.snapshots = snapshots;
        this.throttle = context.environment().newThrottle();
        this.idleCheck = new CoalescingTask(context.loop(), IDLE_MILLIS, this::checkIdle);
        this.backoffUntilMillis = context.loop().monotonicMillis();
        recordSnapshot(0, 0);
    }

    /**
     * Records the latest snapshot, and sets how far the log must grow before the next. The threshold has up to 25% of
     * random jitter, so that the replicas of a partition seldom write snapshots at the same time.
     */
    private void recordSnapshot(long position, long snapshotBytes) {
        savedPosition = position;
        savedBytes = snapshotBytes;
        long least = leastLogBytes(snapshotBytes);
        dueBytes = least + Math.floorMod(context.environment().nonce(), least / 4);
    }

    /**
     * Says that what is on disk was saved by the other store . No request settles for it, and no
     * snapshot replaces it before {@link #caughtUp}.
     */
    public void markOutdated() {
        savedPosition = 0;
        keepsEarlierForm = true;
        isOutdated = true;
    }

    /** Says that the engine has named a leader, which it does only once the replica has caught up after its start. */
    public void leaderKnown() {
        hasKnownLeader = true;
    }

    /** Says that the state has been loaded from a snapshot of that position and size. */
    public void restored(long position, long snapshotBytes) {
        sequenceNumberAtSnapshot = state.sessions().nextSequenceNumber();
        recordSnapshot(position, snapshotBytes);
    }

    /** Says that the replica has replayed its log. */
    public void caughtUp() {
        if (keepsEarlierForm) {
            keepsEarlierForm = false;
            beginIfDue();
        }
    }

    /** Whether what is on disk is outdated, and must stay until the log has been replayed. */
    public boolean keepsEarlierForm() {
        return keepsEarlierForm;
    }

    /** Whether no snapshot has been saved since {@link #markOutdated}. */
    public boolean isOutdated() {
        return isOutdated;
    }

    /** The size of the latest snapshot or checkpoint on disk. */
    public long savedBytes() {
        return savedBytes;
    }

    /** Counts entries that the replica has applied, and begins a snapshot if one is due. */
    public void read(List<byte[]> entries) {
        idleCheck.request();
        logBytes += BYTES_PER_ENTRY;
        entries.forEach(entry -> logBytes += entry.length);
        if (busy && !urgent && logBytes - logBytesAtSnapshot > dueBytes / 2) {
            // A throttled snapshot would fall ever further behind, and leave a restart more of the log to run.
            urgent = true;
        }
        beginIfDue();
    }

    /**
     * Completes with the position of a snapshot on disk at or after {@code position}, or fails with an
     * {@link IOException}.
     */
    public CompletableFuture<Long> save(long position) {
        return savedPosition >= position ? CompletableFuture.completedFuture(savedPosition) : saveAnew();
    }

    /** As {@link #save}, but only a snapshot that begins after this call will do. */
    public CompletableFuture<Long> saveAnew() {
        if (keepsEarlierForm) {
            return CompletableFuture.failedFuture(new IOException("it has not replayed its log yet"));
        }
        CompletableFuture<Long> saved = new CompletableFuture<>();
        waiting.add(saved);
        urgent = true;
        beginIfDue();
        return saved;
    }

    /**
     * Schedules a snapshot soon, so that a restart does not run the commands so far again. Another version of the
     * service might finish one that has been aborted, and results that an operator has accepted match no digest.
     */
    public void saveSoon() {
        if (!owesSnapshot) {
            owesSnapshot = true;
            context.loop()
                    .schedule(Math.max(0, backoffUntilMillis - context.loop().monotonicMillis()), this::beginIfDue);
        }
    }

    /** The bytes written so far to the latest snapshot, as a sign of progress. Any thread may call this. */
    public long bytesWritten() {
        SnapshotOutput open = output;
        return open == null ? 0 : open.bytes();
    }

    public void close() {
        closed = true;
        inProgress.addAll(waiting);
        waiting.clear();
        answer(future -> future.completeExceptionally(new IOException("it is being restored")));
    }

    private long leastLogBytes(long snapshotBytes) {
        long setting = context.config().snapshotAfterBytes();
        if (!isCheckpoint()) {
            return Math.max(setting, snapshotBytes / 2);
        }
        boolean fitsCache = state.store().usedBytes() <= context.config().storeCacheBytes();
        return setting / (fitsCache ? CHECKPOINTS_PER_SNAPSHOT : CHECKPOINTS_PER_SNAPSHOT_BEYOND_CACHE);
    }

    private void checkIdle() {
        long sequenceNumber = state.sessions().nextSequenceNumber();
        if (closed || sequenceNumber == sequenceNumberAtSnapshot) {
            return;
        }
        if (sequenceNumber != sequenceNumberAtIdleCheck) {
            sequenceNumberAtIdleCheck = sequenceNumber;
            idleCheck.request();
        } else if (state.store().usedBytes() <= SMALL_BYTES) {
            saveSoon();
        }
    }

    private void beginIfDue() {
        // A snapshot would slow the replay after a start, which is about as long as the log that makes one due.
        boolean due = logBytes >= (hasKnownLeader ? dueBytes : 2 * dueBytes)
                || (owesSnapshot && context.loop().monotonicMillis() - backoffUntilMillis >= 0);
        if (!closed && !busy && !keepsEarlierForm && (!waiting.isEmpty() || (due && !backingOff))) {
            busy = true;
            // Deferred, because the sequencer may be in the middle of a log entry.
            context.loop().execute(() -> {
                if (!closed) {
                    snapshots.request(this);
                }
            });
        }
    }

    private void answer(Consumer<CompletableFuture<Long>> how) {
        List<CompletableFuture<Long>> futures = List.copyOf(inProgress);
        inProgress.clear();
        urgent = !waiting.isEmpty();
        futures.forEach(how);
    }

    @Override
    public SnapshotSink begin(LogPosition at) {
        context.environment().metrics().snapshotBegun();
        checkpoint = at;
        logBytesAtSnapshot = logBytes;
        sequenceNumberAtSnapshot = state.sessions().nextSequenceNumber();
        begunMillis = context.loop().monotonicMillis();
        inProgress.addAll(waiting);
        waiting.clear();
        wasOwed = owesSnapshot;
        owesSnapshot = false;
        SnapshotOutput opened = isCheckpoint()
                ? storage.newCheckpoint(at, state.store().entries())
                : new SpooledSnapshot(storage, context.environment().newSpool(), at);
        output = opened;
        return opened.sink();
    }

    @Override
    public Function<CopyOnWriteSnapshot, @Nullable String> objectSaver(SnapshotSink sink) {
        SnapshotOutput opened = requireNonNull(output);
        return objects -> opened.saveObjects(objects, this::throttle);
    }

    @Override
    public void throttle() {
        if (!urgent) {
            throttle.run();
        }
    }

    @Override
    public boolean isCheckpoint() {
        return storage.takesCheckpoints();
    }

    @Override
    public boolean givesWay() {
        return isCheckpoint() && !urgent && !wasOwed;
    }

    @Override
    public void displaced() {
        requireNonNull(output).close();
        busy = false;
        beginIfDue();
    }

    @Override
    public void taken() {
        SnapshotOutput written = requireNonNull(output);
        context.environment().inBackground(() -> {
            try (written) {
                written.commit();
                context.loop().execute(() -> onSaved(written.bytes()));
            } catch (UncheckedIOException e) {
                context.loop().execute(() -> failed(String.valueOf(e.getMessage())));
            }
        });
    }

    @Override
    public void failed(String why) {
        context.environment().metrics().snapshotFailed();
        SnapshotOutput partial = output;
        if (partial != null) {
            partial.close();
        }
        if (++failures == FAILURES_BEFORE_WARNING) {
            LOG.warn(
                    "{} wrote no snapshot, so its log grows until it can: {}",
                    context.self().name(),
                    why);
        }

        owesSnapshot |= wasOwed;
        busy = false;
        backingOff = true;
        context.loop().schedule(context.leaderTimeoutMillis(), () -> {
            backingOff = false;
            if (owesSnapshot) {
                beginIfDue();
            }
        });
        answer(future -> future.completeExceptionally(new IOException(why)));
        beginIfDue();
    }

    private void onSaved(long bytes) {
        if (isCheckpoint()) {
            LOG.debug("{} took a checkpoint at position {}", context.self().name(), checkpoint.position());
        } else {
            LOG.info(
                    "{} wrote a snapshot of {} bytes at position {}",
                    context.self().name(),
                    bytes,
                    checkpoint.position());
        }
        context.environment().metrics().snapshotSaved(bytes);
        logBytes -= logBytesAtSnapshot;
        recordSnapshot(checkpoint.position(), bytes);
        isOutdated = false;
        failures = 0;
        busy = false;
        long nowMillis = context.loop().monotonicMillis();
        backoffUntilMillis = nowMillis + BACKOFF_FACTOR * (nowMillis - begunMillis);
        answer(future -> future.complete(savedPosition));
        if (owesSnapshot) {
            owesSnapshot = false;
            saveSoon();
        }
        beginIfDue();
    }
}
