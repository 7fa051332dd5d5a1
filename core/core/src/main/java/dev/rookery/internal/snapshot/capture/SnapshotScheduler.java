package dev.rookery.internal.snapshot.capture;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.SnapshotWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a snapshot to disk whenever the log has grown by about the size of the last. So snapshots cost at most as much
 * again as the log, and the disk holds a few times the state.
 */
public final class SnapshotScheduler implements SnapshotCoordinator.SnapshotConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotScheduler.class);
    /** About what an engine adds to an entry. */
    private static final int BYTES_PER_ENTRY = 64;

    /** A cut can fail for a passing reason, such as an election elsewhere. */
    private static final int QUIET_FAILURES = 5;

    /** After an abort, snapshots take at most one part in so many of the time. */
    private static final int REST_FACTOR = 10;

    private final ReplicaContext context;
    private final DurableStorage storage;
    private final SnapshotCoordinator snapshots;
    private final Runnable pacer;
    private long logBytes;
    private long logBytesAtCut;
    private long dueBytes;
    private boolean busy;
    private int failures;
    private LogPosition checkpoint = LogPosition.START;
    private volatile @Nullable SnapshotBlocks blocks;

    /** Those who wait for the next snapshot, and for the one under way. Each has a connection, which bounds them. */
    private final List<CompletableFuture<Long>> waiting = new ArrayList<>();

    private final List<CompletableFuture<Long>> served = new ArrayList<>();
    private volatile boolean urgent;
    private long keptPosition;
    private long begunMillis;
    private long restsUntilMillis;
    private boolean resting;
    private boolean owesSnapshot;
    private boolean wasOwed;
    private boolean closed;

    public SnapshotScheduler(ReplicaContext context, DurableStorage storage, SnapshotCoordinator snapshots) {
        this.context = context;
        this.storage = storage;
        this.snapshots = snapshots;
        this.pacer = context.environment().newPacer();
        this.restsUntilMillis = context.loop().monotonicMillis();
        lastWas(0, 0);
    }

    /** Up to half as much again, by chance, so that the replicas of a partition are seldom slowed at the same time. */
    public void lastWas(long position, long snapshotBytes) {
        keptPosition = position;
        long least = Math.max(context.config().snapshotAfterBytes(), snapshotBytes);
        dueBytes = least + Math.floorMod(context.environment().nonce(), least / 2);
    }

    /** The partition has read these. */
    public void read(List<byte[]> entries) {
        logBytes += BYTES_PER_ENTRY;
        entries.forEach(entry -> logBytes += entry.length);
        beginIfDue();
    }

    /** Gives the position of a snapshot on disk that is at or after this one, or fails with an {@link IOException}. */
    public CompletableFuture<Long> save(long position) {
        if (keptPosition >= position) {
            return CompletableFuture.completedFuture(keptPosition);
        }
        CompletableFuture<Long> saved = new CompletableFuture<>();
        waiting.add(saved);
        urgent = true;
        beginIfDue();
        return saved;
    }

    /** Writes one soon, so that no restart runs an aborted command again. Another version of the service might finish it. */
    public void aborted() {
        if (!owesSnapshot) {
            owesSnapshot = true;
            context.loop()
                    .schedule(Math.max(0, restsUntilMillis - context.loop().monotonicMillis()), this::beginIfDue);
        }
    }

    /** Grows while a snapshot is written. For any thread. */
    public long bytesWritten() {
        SnapshotBlocks open = blocks;
        return open == null ? 0 : open.bytes();
    }

    public void close() {
        closed = true;
        served.addAll(waiting);
        waiting.clear();
        answer(future -> future.completeExceptionally(new IOException("it is being restored")));
    }

    private void beginIfDue() {
        boolean due =
                logBytes >= dueBytes || (owesSnapshot && context.loop().monotonicMillis() - restsUntilMillis >= 0);
        if (!closed && !busy && (!waiting.isEmpty() || (due && !resting))) {
            busy = true;
            // The sequencer may be within an entry.
            context.loop().execute(() -> {
                if (!closed) {
                    snapshots.request(this);
                }
            });
        }
    }

    private void answer(Consumer<CompletableFuture<Long>> how) {
        List<CompletableFuture<Long>> futures = List.copyOf(served);
        served.clear();
        urgent = !waiting.isEmpty();
        futures.forEach(how);
    }

    @Override
    public SnapshotSink begin(LogPosition at) {
        context.environment().metrics().snapshotBegun();
        checkpoint = at;
        logBytesAtCut = logBytes;
        begunMillis = context.loop().monotonicMillis();
        served.addAll(waiting);
        waiting.clear();
        wasOwed = owesSnapshot;
        owesSnapshot = false;
        SnapshotBlocks opened = context.environment().newSpool();
        blocks = opened;
        return new SnapshotWriter(at, opened::append);
    }

    @Override
    public void breathe() {
        requireNonNull(blocks).trickle();
        if (!urgent) {
            pacer.run();
        }
    }

    @Override
    public void taken() {
        SnapshotBlocks written = requireNonNull(blocks);
        LogPosition at = checkpoint;
        context.environment().inBackground(() -> {
            try (written) {
                storage.keep(written, at);
                context.loop().execute(() -> kept(written.bytes()));
            } catch (UncheckedIOException e) {
                context.loop().execute(() -> failed(String.valueOf(e.getMessage())));
            }
        });
    }

    @Override
    public void failed(String why) {
        context.environment().metrics().snapshotFailed();
        SnapshotBlocks partial = blocks;
        if (partial != null) {
            partial.close();
        }
        if (++failures == QUIET_FAILURES) {
            LOG.warn(
                    "{} wrote no snapshot, so its log grows until it can: {}",
                    context.self().name(),
                    why);
        }

        owesSnapshot |= wasOwed;
        busy = false;
        resting = true;
        context.loop().schedule(context.leaderTimeoutMillis(), () -> {
            resting = false;
            if (owesSnapshot) {
                beginIfDue();
            }
        });
        answer(future -> future.completeExceptionally(new IOException(why)));
        beginIfDue();
    }

    private void kept(long bytes) {
        LOG.info(
                "{} wrote a snapshot of {} bytes at position {}", context.self().name(), bytes, checkpoint.position());
        context.environment().metrics().snapshotKept(bytes);
        logBytes -= logBytesAtCut;
        lastWas(checkpoint.position(), bytes);
        failures = 0;
        busy = false;
        long nowMillis = context.loop().monotonicMillis();
        restsUntilMillis = nowMillis + REST_FACTOR * (nowMillis - begunMillis);
        answer(future -> future.complete(keptPosition));
        if (owesSnapshot) {
            owesSnapshot = false;
            aborted();
        }
        beginIfDue();
    }
}
