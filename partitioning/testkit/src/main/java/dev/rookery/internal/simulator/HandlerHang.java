package dev.rookery.internal.simulator;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.scheduling.Task;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A handler that hangs at one replica alone. The simulator has one thread, so the command is parked in its place. */
final class HandlerHang {
    private final EventQueue events;
    private final SimulatedProcess process;
    private final BooleanSupplier mustGiveWay;
    private long armedUntilMicros;
    private long durationMicros;
    private @Nullable CommandTask hung;
    private Task.Resumer resumer = () -> {};

    /** If the replica must give way, the hang lasts until it has, so one that goes on leading fails the run. */
    HandlerHang(EventQueue events, SimulatedProcess process, BooleanSupplier mustGiveWay) {
        this.events = events;
        this.process = process;
        this.mustGiveWay = mustGiveWay;
    }

    /** The next logged command hangs, if it comes within that time. */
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

    /** Whether the job hangs. The resumer is called when that ends. */
    boolean holds(CommandTask task, Task.Resumer waking) {
        if (hung == null && isActive() && task.isLogged() && !task.isShared()) {
            hung = task;
            armedUntilMicros = 0;
            if (!mustGiveWay.getAsBoolean()) {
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

    /** The replica has dropped its commands. */
    void forget() {
        hung = null;
    }
}
