package dev.rookery.internal.divergence;

import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.state.ReplicatedState;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Compares all objects through the log. The leader logs the point at which every replica begins a {@link StateScan},
 * and later its own digest. A replica that is busy with a snapshot at that point sits the comparison out.
 */
final class LoggedStateDigest {
    /** A partition that has run no command since the last comparison waits so much longer, to spare its log. */
    private static final int IDLE_SLOWDOWN = 100;

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final SnapshotCoordinator snapshots;
    private final Runnable onDifference;

    /** The scan that has yet to be compared, the log position that names it, and the log's digest if that has come. */
    private @Nullable StateScan scan;

    private long position;
    private OptionalLong logged = OptionalLong.empty();

    private long lastMillis;
    private long lastBytes;
    private long lastSequenceNumber;

    LoggedStateDigest(
            ReplicaContext context, ReplicatedState state, SnapshotCoordinator snapshots, Runnable onDifference) {
        this.context = context;
        this.state = state;
        this.snapshots = snapshots;
        this.onDifference = onDifference;
        this.lastMillis = context.loop().monotonicMillis();
    }

    /** What a leader logs now, or null.  */
    LogRecord.@Nullable OfDigests dueRecord() {
        if (scan != null && scan.digest().known()) {
            return new LogRecord.StateDigest(
                    state.instance(), position, scan.digest().value());
        }
        boolean isIdle = scan == null && state.sessions().nextSequenceNumber() == lastSequenceNumber;
        boolean due = context.loop().monotonicMillis() - lastMillis
                >= StateScan.pauseMillis(context, state.store().size(), lastBytes, 1) * (isIdle ? IDLE_SLOWDOWN : 1);
        return due && !isScanning() && snapshots.isIdle() ? new LogRecord.ScanState(state.instance()) : null;
    }

    /** Begins a scan, in the middle of the log entry that follows that position. */
    void begin(long afterPosition) {
        lastMillis = context.loop().monotonicMillis();
        lastSequenceNumber = state.sessions().nextSequenceNumber();
        if (!isScanning() && (scan == null || position != afterPosition)) {
            position = afterPosition;
            logged = OptionalLong.empty();
            scan = new StateScan(context, this::compare);
            scan.start(snapshots);
        }
    }

    void read(LogRecord.StateDigest record) {
        if (record.position() == position && logged.isEmpty()) {
            logged = OptionalLong.of(record.digest());
            compare();
        }
    }

    /** Whether a scan has begun whose digest may yet be compared. */
    boolean isOpen() {
        return scan != null && !scan.digest().equals(AdminFrame.Digest.NONE);
    }

    /** Whether the log has a digest, and this replica is still computing its own. */
    boolean awaitsScan() {
        return logged.isPresent() && isScanning();
    }

    /** Gives up the open comparison. */
    void clear() {
        scan = null;
    }

    private boolean isScanning() {
        return scan != null && scan.digest().pending();
    }

    private void compare() {
        StateScan done = scan;
        if (done != null && done.digest().known() && logged.isPresent()) {
            scan = null;
            lastBytes = done.bytes();
            if (done.digest().value() != logged.getAsLong()) {
                onDifference.run();
            }
        }
    }
}
