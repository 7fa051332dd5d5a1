package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.RowMigrationScan;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.Map;
import java.util.Set;

/**
 * Replaces objects by rows, as the first task of a build that brings a new migration. Its writes can be as large as the
 * store, so they are not logged as effects: a standby writes nothing, finds that its digest differs, and is repaired.
 */
final class RowMigrationTask extends CommandTask {
    private static final Envelope COMMAND =
            new Envelope(SystemCommand.PREFIX + "MigrateRows", Footprint.everything(), ByteSlice.EMPTY);

    private final boolean isOwnBuild;
    private long digest;

    RowMigrationTask(TaskContext context, Placement placement, long release, boolean isOwnBuild) {
        super(context, placement, new Invocation(COMMAND, 0, Hashes.of(0, release), Invocation.NO_CALLER), null);
        this.isOwnBuild = isOwnBuild;
        assignBuild(ActiveBuild.NONE);
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (isOwnBuild) {
            RowMigrationScan.run(context.executor(), context.store().reader(), this::replace);
        }
        return finish(Outcome.done(new Encoder().number(digest).done()));
    }

    private void replace(String key, Set<String> oldNames, Map<String, ByteSlice> rows) {
        LocalView view = detachedView();
        oldNames.forEach(name -> view.set(key, name, null));
        rows.forEach((name, row) -> view.set(key, name, row));
        view.commit();
        digest += view.effect();
    }
}
