package dev.rookery.internal.simulator;

import dev.rookery.internal.replica.Job;
import dev.rookery.scheduling.Task;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A handler that hangs at one replica alone. The simulator has one thread, so the command is parked in its place. */
final class HandlerHang {
    private final Agenda agenda;
    private final Host host;
    private final BooleanSupplier mustGiveWay;
    private long armedUntilMicros;
    private long durationMicros;
    private @Nullable Job hung;
    private Task.Resumer resumer = () -> {};

    /** If the replica must give way, the hang lasts until it has, so one that goes on leading fails the run. */
    HandlerHang(Agenda agenda, Host host, BooleanSupplier mustGiveWay) {
        this.agenda = agenda;
        this.host = host;
        this.mustGiveWay = mustGiveWay;
    }

    /** The next logged command hangs, if it comes within that time. */
    void arm(long micros) {
        armedUntilMicros = agenda.nowMicros() + micros;
        durationMicros = micros;
    }

    boolean isHolding() {
        return hung != null;
    }

    boolean isActive() {
        return hung != null || agenda.nowMicros() < armedUntilMicros;
    }

    /** Whether the job hangs. The resumer is called when that ends. */
    boolean holds(Job job, Task.Resumer waking) {
        if (hung == null && isActive() && job.isLogged() && !job.isShared()) {
            hung = job;
            armedUntilMicros = 0;
            if (!mustGiveWay.getAsBoolean()) {
                endSoon();
            }
        }
        if (job.equals(hung)) {
            resumer = waking;
        }
        return job.equals(hung);
    }

    void endSoon() {
        Job job = hung;
        host.after(durationMicros, () -> {
            if (job != null && job.equals(hung)) {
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
