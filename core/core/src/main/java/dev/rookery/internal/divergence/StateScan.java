package dev.rookery.internal.divergence;

import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.snapshot.capture.SnapshotDigestStatus;
import java.util.concurrent.atomic.LongAdder;

/**
 * Computes a digest of all objects, which detects what the commands' digests cannot: a change that no command made, or
 * a change to an object that supplies its own undo.
 */
final class StateScan implements SnapshotCoordinator.SnapshotConsumer {
    private static final int MIN_PAUSE_TIMEOUTS = 5;
    private static final int PAUSE_MILLIS_PER_KEY = 10;
    private static final int BYTES_PER_PAUSE_MILLI = 10;

    private final Runnable throttle;
    private final Runnable onEnd;
    private final LongAdder sum = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private AdminFrame.Digest digest = AdminFrame.Digest.PENDING;

    StateScan(ReplicaContext context, Runnable onEnd) {
        this.throttle = context.environment().newThrottle();
        this.onEnd = onEnd;
    }

    /** The time between two scans. It grows with the state, so that scans take about a ten-thousandth of one core. */
    static long pauseMillis(ReplicaContext context, long keys, long bytes, int speedup) {
        return Math.max(
                MIN_PAUSE_TIMEOUTS * context.leaderTimeoutMillis(),
                Math.max(PAUSE_MILLIS_PER_KEY * keys, bytes / BYTES_PER_PAUSE_MILLI) / speedup);
    }

    /** Scans the state as of the next sequence number. It gives no digest if that would end another snapshot. */
    void start(SnapshotCoordinator snapshots) {
        if (snapshots.isIdle()) {
            snapshots.beginNow(this);
        } else {
            digest = AdminFrame.Digest.NONE;
        }
    }

    AdminFrame.Digest digest() {
        return digest;
    }

    long bytes() {
        return bytes.sum();
    }

    @Override
    public SnapshotDigestStatus.Need need() {
        return SnapshotDigestStatus.Need.NOTHING;
    }

    @Override
    public SnapshotSink begin(LogPosition at) {
        return (key, name, encoded) -> {
            sum.add(Hashes.of(key, name, encoded));
            bytes.add(encoded.length());
        };
    }

    @Override
    public void throttle() {
        throttle.run();
    }

    @Override
    public void taken() {
        digest = AdminFrame.Digest.of(sum.sum());
        onEnd.run();
    }

    @Override
    public void failed(String why) {
        digest = AdminFrame.Digest.NONE;
    }
}
