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
final class StateDigest implements DigestComparator.Subject {
    private static final int MIN_PAUSE_TIMEOUTS = 5;
    private static final int HASTE_IN_DOUBT = 100;
    private static final int PAUSE_MILLIS_PER_KEY = 10;
    private static final int BYTES_PER_PAUSE_MILLI = 10;

    private final ReplicaContext context;
    private final CommandExecutor executor;
    private final ObjectStore store;
    private final SessionTable sessions;
    private final SnapshotCoordinator snapshots;
    private final BooleanSupplier leads;
    private final BooleanSupplier inDoubt;
    private @Nullable Walk walk;
    private long lastMillis;
    private long lastBytes;
    private long placesAtLastLook;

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
        if (walk != null && !walk.begun && sessions.places() >= walk.question.to()) {
            walk.begun = true;
            if (snapshots.isIdle()) {
                snapshots.beginNow(walk);
            } else {
                walk.digest = AdminFrame.Digest.NONE;
            }
        }
    }

    @Override
    public AdminFrame.@Nullable AskDigest next() {
        long places = sessions.places();
        long pace = places - placesAtLastLook;
        placesAtLastLook = places;
        long pauseMillis = Math.max(
                MIN_PAUSE_TIMEOUTS * context.leaderTimeoutMillis(),
                Math.max(PAUSE_MILLIS_PER_KEY * store.size(), lastBytes / BYTES_PER_PAUSE_MILLI)
                        / (inDoubt.getAsBoolean() ? HASTE_IN_DOUBT : 1));
        if (leads.getAsBoolean() && context.loop().monotonicMillis() - lastMillis >= pauseMillis) {
            plan(new AdminFrame.AskDigest(
                    executor.schema(), true, context.environment().nonce(), places + pace / 2));
        }
        if (walk == null || walk.asked) {
            return null;
        }
        walk.asked = true;
        return walk.question;
    }

    @Override
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        if (walk == null || !walk.question.equals(question)) {
            plan(question);
        }
        return walk != null && walk.question.equals(question) ? walk.digest : AdminFrame.Digest.NONE;
    }

    @Override
    public boolean isAtWork() {
        return walk != null && walk.begun && walk.digest.pending();
    }

    @Override
    public String describe(AdminFrame.AskDigest question) {
        return "the objects after about " + question.to() + " commands";
    }

    private void plan(AdminFrame.AskDigest question) {
        if (!isAtWork() && sessions.places() <= question.to()) {
            lastMillis = context.loop().monotonicMillis();
            walk = new Walk(question);
            positionRead();
        }
    }

    private final class Walk implements SnapshotCoordinator.SnapshotConsumer {
        final AdminFrame.AskDigest question;
        AdminFrame.Digest digest = AdminFrame.Digest.PENDING;
        boolean begun;
        boolean asked;
        private final Runnable pacer = context.environment().newPacer();
        private final LongAdder sum = new LongAdder();
        private final LongAdder bytes = new LongAdder();

        Walk(AdminFrame.AskDigest question) {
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
        public void breathe() {
            pacer.run();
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
