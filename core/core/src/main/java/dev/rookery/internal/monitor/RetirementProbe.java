package dev.rookery.internal.monitor;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;

/**
 * Notices that some task is not retired, whether it runs, is parked, or is held for another partition. The probe
 * watches the tasks that were open at one moment until all are retired, so a long queue that moves does not count. For
 * the event loop only.
 */
final class RetirementProbe {
    private final Dispatcher dispatcher;

    /** The watched tasks are those below this rank. */
    private long rankBound;

    private int open;
    private int idleTicks;

    RetirementProbe(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    void retired(CommandTask task) {
        if (task.rank() < rankBound) {
            open--;
            idleTicks = 0;
        }
    }

    void tick() {
        if (open > 0) {
            idleTicks++;
        } else {
            rankBound = dispatcher.ranks();
            open = dispatcher.unfinished();
        }
    }

    /** For how many ticks none of the watched tasks has been retired. */
    int idleTicks() {
        return idleTicks;
    }
}
