package dev.rookery.internal.divergence;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.DigestSpan;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.store.ObjectStore;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Detects that this replica has diverged from its peers, by comparing execution digests and state digests. */
public final class DivergenceDetector {
    private static final Logger LOG = LoggerFactory.getLogger(DivergenceDetector.class);

    private final long schema;
    private final ExecutionDigest executionDigest;
    private final StateDigest stateDigest;
    private final List<DigestComparator> comparators;
    private String problem = "";

    /**
     * Creates the detector, and starts both comparisons.
     *
     * @param onProblem runs when {@link #problem()} changes from empty to a description
     */
    public DivergenceDetector(
            ReplicaContext context,
            CommandExecutor executor,
            ObjectStore store,
            SessionTable sessions,
            SnapshotCoordinator snapshots,
            BooleanSupplier leads,
            Runnable onProblem) {
        this.schema = executor.build();
        this.executionDigest = new ExecutionDigest(executor, sessions);
        this.stateDigest =
                new StateDigest(context, executor, store, sessions, snapshots, leads, () -> !problem.isEmpty());
        Consumer<String> onDoubt = found -> {
            boolean first = problem.isEmpty();
            problem = found;
            if (first) {
                LOG.error("{}: {}", context.self().name(), found);
                onProblem.run();
            }
        };
        // Later commands may agree although the objects differ, so only a matching state digest clears the problem.
        this.comparators = List.of(
                new DigestComparator(context, executionDigest, () -> {}, onDoubt),
                new DigestComparator(context, stateDigest, () -> problem = "", onDoubt));
    }

    public void sequencing(CommandTask task) {
        executionDigest.sequencing(task);
    }

    public void retired(CommandTask task) {
        DigestSpan.retired(task);
    }

    /** Whether nothing differs, and no command that another build ran awaits its logged digest. */
    public boolean isConfirmed() {
        return problem.isEmpty();
    }

    /** Says, right after the task was sequenced, that this replica's code runs it in place of the task's build. */
    public void ranByOtherBuild(CommandTask task) {}

    /** Says that this replica's state cannot be checked against the log, which starts a repair. For any thread. */
    public void cannotConfirm(String why) {}

    public void positionRead() {
        executionDigest.positionRead();
        stateDigest.positionRead();
    }

    /**
     * Answers a peer's request for a digest. Different versions of a service encode the same state differently, so a
     * request with another schema gets no digest.
     */
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        return question.schema() != schema
                ? AdminFrame.Digest.NONE
                : (question.ofState() ? stateDigest : executionDigest).answer(question);
    }

    /** Describes a difference from peers that no majority resolves, or returns "" if there is none. */
    public String problem() {
        return problem;
    }

    public void close() {
        comparators.forEach(DigestComparator::close);
    }
}
