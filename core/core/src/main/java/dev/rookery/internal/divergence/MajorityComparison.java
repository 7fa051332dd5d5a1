package dev.rookery.internal.divergence;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.state.ReplicatedState;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Detects divergence in Byzantine mode, where no leader's digests are trusted, by asking the peers for theirs. */
public final class MajorityComparison {
    private final Problems problems;
    private final PeerExecutionDigest executionDigest;
    private final PeerStateDigest stateDigest;
    private final List<DigestComparator> comparators;
    private boolean inDoubt;

    /** Starts both comparisons. */
    public MajorityComparison(
            ReplicaContext context, ReplicatedState state, SnapshotCoordinator snapshots, BooleanSupplier leads) {
        this.problems = context.environment().problems();
        this.executionDigest = new PeerExecutionDigest(state.sessions());
        this.stateDigest =
                new PeerStateDigest(context, state.store(), state.sessions(), snapshots, leads, () -> inDoubt);
        Consumer<String> onDoubt = found -> {
            if (!inDoubt) {
                inDoubt = true;
                problems.set(Problems.Kind.DIVERGENCE, found);
            }
        };
        // Later commands may agree although the objects differ, so only a matching state digest ends the doubt.
        this.comparators = List.of(
                new DigestComparator(context, executionDigest, () -> {}, onDoubt),
                new DigestComparator(context, stateDigest, this::endDoubt, onDoubt));
    }

    /** Whether a correct peer differs from this replica, and no majority agrees. The replica then serves no client. */
    public boolean isInDoubt() {
        return inDoubt;
    }

    public void sequencing(CommandTask task) {
        executionDigest.sequencing(task);
    }

    public void ran(CommandTask task) {
        executionDigest.ran(task);
    }

    public void positionRead() {
        executionDigest.positionRead();
        stateDigest.positionRead();
    }

    /** Answers a peer's request for a digest. */
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        return (question.ofState() ? stateDigest : executionDigest).answer(question);
    }

    public void close() {
        comparators.forEach(DigestComparator::close);
        endDoubt();
    }

    private void endDoubt() {
        inDoubt = false;
        problems.clear(Problems.Kind.DIVERGENCE);
    }
}
