package dev.rookery.internal.simulator;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.scheduling.Task;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Simulates a handler that hangs at one replica only. The simulator has one thread, so the task is parked instead. */
final class HandlerHang {
    private static final long CHECK_MICROS = 100_000;

    private final EventQueue events;
    private final SimulatedProcess process;
    private final BooleanSupplier mustStepDown;
    private final Predicate<CommandTask> isFinishedByPeer;
    private long armedUntilMicros;
    private long durationMicros;
    private @Nullable CommandTask hung;
    private Task.Resumer resumer = () -> {};

    /**
     * If the replica must give up leading, the hang lasts until it does, so a replica that keeps leading fails the run.
     */
    HandlerHang(
            EventQueue events,
            SimulatedProcess process,
            BooleanSupplier mustStepDown,
            Predicate<CommandTask> isFinishedByPeer) {
        this.isFinishedByPeer = isFinishedByPeer;
        this.events = events;
        this.process = process;
        this.mustStepDown = mustStepDown;
    }

    /** Makes the next logged single-partition command hang, if it comes within that time. */
    void arm(long micros) {
        armedUntilMicros = events.nowMicros() + micros;
        durationMicros = micros;
    }

    boolean isHolding() {
        return hung != null;
    }

    boolean isActive() {
        return hung != null || events.nowMicros() < armedUntilMicros;
    }

    /** Whether the task hangs. The resumer is called when the hang ends. */
    boolean holds(CommandTask task, Task.Resumer waking) {
        if (hung == null && isActive() && task.isLogged() && !task.isMultiPartition()) {
            hung = task;
            armedUntilMicros = 0;
            if (mustStepDown.getAsBoolean()) {
                endUnlessOvertaken(task);
            } else {
                endSoon();
            }
        }
        if (task.equals(hung)) {
            resumer = waking;
        }
        return task.equals(hung);
    }

    void endSoon() {
        CommandTask task = hung;
        process.after(durationMicros, () -> {
            if (task != null && task.equals(hung)) {
                hung = null;
                resumer.resume();
            }
        });
    }

    /** Called when the replica has dropped its tasks. */
    void forget() {
        hung = null;
    }

    /** Peers that wait for this replica's snapshot, or whose stacks overflow, cannot show it that it hangs. */
    private void endUnlessOvertaken(CommandTask task) {
        process.after(Math.max(durationMicros, CHECK_MICROS), () -> {
            if (task.equals(hung) && isFinishedByPeer.test(task)) {
                endUnlessOvertaken(task);
            } else if (task.equals(hung)) {
                endSoon();
            }
        });
    }
}
