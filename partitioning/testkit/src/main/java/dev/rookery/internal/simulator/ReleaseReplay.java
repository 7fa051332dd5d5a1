package dev.rookery.internal.simulator;

import dev.rookery.internal.codec.CompatibilityResult;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.RowMigrationScan;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.simulator.ExecutionHistory.SequencedCommand;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.scheduling.Footprint;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Makes the changes to stored objects that a release makes and no handler does, in a {@link SequentialReplay}. */
final class ReleaseReplay {
    private static final String MIGRATE_ROWS = SystemCommand.PREFIX + "MigrateRows";

    private final ReleasePlan plan;
    private final ObjectStore store;

    ReleaseReplay(ReleasePlan plan, ObjectStore store) {
        this.plan = plan;
        this.store = store;
    }

    static boolean migratesRows(Invocation invocation) {
        return invocation.envelope().type().equals(MIGRATE_ROWS);
    }

    /** Replaces one partition's objects by rows, as the build that it has just activated declares. */
    void migrateRows(SequencedCommand run) {
        LocalView view = new LocalView(store).withoutInPlaceChanges();
        RowMigrationScan.run(plan.withBuild(run.activeBuild).executor, store.reader(), (key, oldNames, rows) -> {
            if (holds(run, key)) {
                oldNames.forEach(name -> view.set(key, name, null));
                rows.forEach((name, row) -> view.set(key, name, row));
            }
        });
        view.commit();
    }

    /** Runs a command, and gives what it has written at a partition of another build the names which that one knows. */
    Outcome inLendersForms(List<SequencedCommand> runs, ServiceVersion version, Supplier<Outcome> command) {
        List<SequencedCommand> lenders = runs.stream()
                .filter(run -> !plan.withBuild(run.activeBuild).equals(version))
                .toList();
        if (lenders.isEmpty() || lenders.size() == runs.size()) {
            return command.get();
        }
        Footprint footprint = runs.get(0).footprint;
        Set<List<Object>> before = new HashSet<>();
        StateHasher.forEachWritten(store, footprint, (key, name, encoded) -> before.add(List.of(key, name, encoded)));
        Outcome outcome = command.get();
        LocalView view = new LocalView(store).withoutInPlaceChanges();
        ServiceSchema own = runs.stream()
                .filter(run -> plan.withBuild(run.activeBuild).equals(version))
                .findFirst()
                .orElseThrow()
                .schema;
        StateHasher.forEachWritten(store, footprint, (key, name, encoded) -> {
            for (SequencedCommand lender : lenders) {
                if (holds(lender, key) && !before.contains(List.of(key, name, encoded))) {
                    CompatibilityResult fit = own.fit(name, encoded, lender.schema);
                    if (fit.whyNot() != null) {
                        throw new Violation(
                                ExecutionHistory.describe(lender.invocation) + " has written an object that "
                                        + lender.node.name() + " cannot read: " + fit.whyNot());
                    }
                    view.set(key, name, fit.bytes());
                }
            }
        });
        view.commit();
        return outcome;
    }

    private static boolean holds(SequencedCommand run, String key) {
        return ExecutionHistory.holds(run.placement, run.node.partition(), key);
    }
}
