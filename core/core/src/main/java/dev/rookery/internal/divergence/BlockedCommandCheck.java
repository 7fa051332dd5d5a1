package dev.rookery.internal.divergence;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.PollFrame;
import org.jspecify.annotations.Nullable;

/**
 * Finds a command that differs without ever ending. A leader logs a command's digest after all values that the command
 * used. So a command that has a logged digest, and still waits for another partition, has asked for something else here.
 */
final class BlockedCommandCheck {
    private final ReplicaContext context;
    private final Dispatcher dispatcher;
    private final DigestTable table;
    private long suspectIndex = CommandTask.NO_DIGEST;
    private long sinceMillis;

    BlockedCommandCheck(ReplicaContext context, Dispatcher dispatcher, DigestTable table) {
        this.context = context;
        this.dispatcher = dispatcher;
        this.table = table;
    }

    /** Returns such a command once it has waited for a leader timeout, or else null. Call it at intervals. */
    @Nullable
    CommandTask find() {
        // Any other task may be waiting for an earlier one.
        CommandTask oldest = dispatcher.oldestUnfinished();
        if (oldest == null
                || oldest.digestIndex == CommandTask.NO_DIGEST
                || !table.awaitsRun(oldest.digestIndex)
                || oldest.state() != PollFrame.State.WAITING
                || oldest.awaitsEffects()) {
            suspectIndex = CommandTask.NO_DIGEST;
            return null;
        }
        long nowMillis = context.loop().monotonicMillis();
        if (suspectIndex != oldest.digestIndex) {
            suspectIndex = oldest.digestIndex;
            sinceMillis = nowMillis;
        }
        // While the workers are busy, the task may have its value and lack only a worker.
        return nowMillis - sinceMillis >= context.leaderTimeoutMillis() && !dispatcher.hasToRun(0) ? oldest : null;
    }
}
