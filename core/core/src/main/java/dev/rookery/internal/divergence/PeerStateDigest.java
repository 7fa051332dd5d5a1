package dev.rookery.internal.divergence;

import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.store.ObjectStore;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The digest of all objects, for a {@link MajorityComparison}. The leader picks a future sequence number, and its
 * request tells the other replicas.
 */
final class PeerStateDigest implements DigestComparator.DigestSource {
    private static final int SPEEDUP_IN_DOUBT = 100;

    private static final class Plan {
        final AdminFrame.AskDigest question;
        final StateScan scan;
        boolean begun;
        boolean asked;

        Plan(AdminFrame.AskDigest question, StateScan scan) {
            this.question = question;
            this.scan = scan;
        }
    }

    private final ReplicaContext context;
    private final ObjectStore store;
    private final SessionTable sessions;
    private final SnapshotCoordinator snapshots;
    private final BooleanSupplier leads;
    private final BooleanSupplier inDoubt;
    private @Nullable Plan plan;
    private long lastMillis;
    private long lastBytes;
    private long sequenceNumberAtLastCheck;

    PeerStateDigest(
            ReplicaContext context,
            ObjectStore store,
            SessionTable sessions,
            SnapshotCoordinator snapshots,
            BooleanSupplier leads,
            BooleanSupplier inDoubt) {
        this.inDoubt = inDoubt;
        this.context = context;
        this.store = store;
        this.sessions = sessions;
        this.snapshots = snapshots;
        this.leads = leads;
        this.lastMillis = context.loop().monotonicMillis();
    }

    void positionRead() {
        if (plan != null && !plan.begun && sessions.nextSequenceNumber() >= plan.question.to()) {
            plan.begun = true;
            plan.scan.start(snapshots);
        }
    }

    @Override
    public AdminFrame.@Nullable AskDigest next() {
        long nextSequenceNumber = sessions.nextSequenceNumber();
        long pace = nextSequenceNumber - sequenceNumberAtLastCheck;
        sequenceNumberAtLastCheck = nextSequenceNumber;
        long pauseMillis =
                StateScan.pauseMillis(context, store.size(), lastBytes, inDoubt.getAsBoolean() ? SPEEDUP_IN_DOUBT : 1);
        if (leads.getAsBoolean() && context.loop().monotonicMillis() - lastMillis >= pauseMillis) {
            plan(new AdminFrame.AskDigest(true, context.environment().nonce(), nextSequenceNumber + pace / 2));
        }
        if (plan == null || plan.asked) {
            return null;
        }
        plan.asked = true;
        return plan.question;
    }

    @Override
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        if (plan == null || !plan.question.equals(question)) {
            plan(question);
        }
        return plan != null && plan.question.equals(question) ? plan.scan.digest() : AdminFrame.Digest.NONE;
    }

    @Override
    public boolean isComputing() {
        return plan != null && plan.begun && plan.scan.digest().pending();
    }

    @Override
    public String describe(AdminFrame.AskDigest question) {
        return "the objects after about " + question.to() + " commands";
    }

    private void plan(AdminFrame.AskDigest question) {
        if (!isComputing() && sessions.nextSequenceNumber() <= question.to()) {
            lastMillis = context.loop().monotonicMillis();
            plan = new Plan(question, new StateScan(context, this::scanned));
            positionRead();
        }
    }

    private void scanned() {
        if (plan != null) {
            lastBytes = plan.scan.bytes();
        }
    }
}
