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

/** A partition's watch for divergence: its two kinds of digest, each with its comparison. */
public final class DivergenceDetector {
    private static final Logger LOG = LoggerFactory.getLogger(DivergenceDetector.class);

    private final long schema;
    private final ExecutionDigest effects;
    private final StateDigest stateDigest;
    private final List<DigestComparator> comparators;
    private String problem = "";

    /** @param onProblem hears when there comes to be a {@link #problem} */
    public DivergenceDetector(
            ReplicaContext context,
            CommandExecutor executor,
            ObjectStore store,
            SessionTable sessions,
            SnapshotCoordinator snapshots,
            BooleanSupplier leads,
            Runnable onProblem) {
        this.schema = executor.schema();
        this.effects = new ExecutionDigest(executor, sessions);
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
        // Later commands may agree though the objects do not, so only the objects can lift a doubt.
        this.comparators = List.of(
                new DigestComparator(context, effects, () -> {}, onDoubt),
                new DigestComparator(context, stateDigest, () -> problem = "", onDoubt));
    }

    public void placing(CommandTask task) {
        effects.placing(task);
    }

    public void retired(CommandTask task) {
        DigestSpan.retired(task);
    }

    public void positionRead() {
        effects.positionRead();
        stateDigest.positionRead();
    }

    /** Two versions of a service encode the same state differently, so they are not compared. */
    public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
        return question.schema() != schema
                ? AdminFrame.Digest.NONE
                : (question.ofState() ? stateDigest : effects).answer(question);
    }

    /** That it differs from peers and no majority says which is right; or empty. */
    public String problem() {
        return problem;
    }

    public void close() {
        comparators.forEach(DigestComparator::close);
    }
}
