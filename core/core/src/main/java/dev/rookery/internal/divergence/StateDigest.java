package dev.rookery.internal.divergence;

import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.store.ObjectStore;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A digest of all objects, which detects what {@link ExecutionDigest} cannot: a change that no command made, or a
 * change to an object that supplies its own undo. The leader picks a future sequence number, and its request tells the
 * other replicas. The interval grows with the state, so that digests take about a ten-thousandth of one core.
 */
final class StateDigest implements DigestComparator.DigestSource {
    private static final int MIN_PAUSE_TIMEOUTS = 5;
    private static final int SPEEDUP_IN_DOUBT = 100;
    private static final int PAUSE_MILLIS_PER_KEY = 10;
    private static final int BYTES_PER_PAUSE_MILLI = 10;

    private final ReplicaContext context;
    private final CommandExecutor executor;
    private final ObjectStore store;
    private final SessionTable sessions;
    private final SnapshotCoordinator snapshots;
    private final BooleanSupplier leads;
    private final BooleanSupplier inDoubt;
    private @Nullable StateScan scan;
    private long lastMillis;
    private long lastBytes;
    private long sequenceNumberAtLastCheck;

    StateDigest(
            ReplicaContext context,
            CommandExecutor executor,
            ObjectStore store,
            SessionTable sessions,
            SnapshotCoordinator snapshots,
            BooleanSupplier leads,
            BooleanSupplier inDoubt) {
        this.inDoubt = inDoubt;
        this.context = context;
        this.executor = executor;
        this.store = store;
        this.sessions = sessions;
        this.snapshots = snapshots;
        this.leads = leads;
        this.lastMillis = context.loop().monotonicMillis();
    }

    void positionRead() {
        if (scan != null && !scan.begun && sessions.nextSequenceNumber() >= scan.question.to()) {
            scan.begun = true;
            if (snapshots.isIdle()) {
                snapshots.beginNow(scan);
            } else {
                scan.digest = AdminFrame.Digest.NONE;
            }
        }
    }

    @Override
    public AdminFrame.@Nullable AskDigest next() {
        long nextSequenceNumber = sessions.nextSequenceNumber();
        long pace = nextSequenceNumber - sequenceNumberAtLastCheck;
        sequenceNumberAtLastCheck = nextSequenceNumber;
        long pauseMillis = Math.max(
                MIN_PAUSE_TIMEOUTS * context.leaderTimeoutMillis(),
                Math.max(PAUSE_MILLIS_PER_KEY * store.size(), lastBytes / BYTES_PER_PAUSE_MILLI)
                        / (inDoubt.getAsBoolean() ? SPEEDUP_IN_DOUBT : 1));
        if (leads.getAsBoolean() && context.loop().monotonicMillis() - lastMillis >= pauseMillis) {
            plan(new AdminFrame.AskDigest(
                    executor.build(), true, context.environment().nonce(), nextSequenceNumber + pace / 2));
        }
        if (scan == null || scan.asked) {
            return null;
        }
        scan.asked = true;
        return scan.question;
    }

    @Override
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        if (scan == null || !scan.question.equals(question)) {
            plan(question);
        }
        return scan != null && scan.question.equals(question) ? scan.digest : AdminFrame.Digest.NONE;
    }

    @Override
    public boolean isComputing() {
        return scan != null && scan.begun && scan.digest.pending();
    }

    @Override
    public String describe(AdminFrame.AskDigest question) {
        return "the objects after about " + question.to() + " commands";
    }

    private void plan(AdminFrame.AskDigest question) {
        if (!isComputing() && sessions.nextSequenceNumber() <= question.to()) {
            lastMillis = context.loop().monotonicMillis();
            scan = new StateScan(question);
            positionRead();
        }
    }

    private final class StateScan implements SnapshotCoordinator.SnapshotConsumer {
        final AdminFrame.AskDigest question;
        AdminFrame.Digest digest = AdminFrame.Digest.PENDING;
        boolean begun;
        boolean asked;
        private final Runnable throttle = context.environment().newThrottle();
        private final LongAdder sum = new LongAdder();
        private final LongAdder bytes = new LongAdder();

        StateScan(AdminFrame.AskDigest question) {
            this.question = question;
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
            lastBytes = bytes.sum();
        }

        @Override
        public void failed(String why) {
            digest = AdminFrame.Digest.NONE;
        }
    }
}
