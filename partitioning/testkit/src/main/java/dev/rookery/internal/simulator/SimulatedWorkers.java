package dev.rookery.internal.simulator;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.scheduling.SteppedScheduler;
import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A production scheduler whose workers are stepped by the event queue, so the seed picks the order in which they
 * finish.
 */
final class SimulatedWorkers implements Scheduler {
    private final EventQueue events;
    private final SimulatedProcess process;
    private final int commandMicros;
    private final SteppedScheduler scheduler;

    private final Consumer<CommandTask> onRun;
    private final Consumer<CommandTask> onDone;
    private final HandlerHang hang;
    private final boolean[] awake;
    private boolean finishedOne;

    SimulatedWorkers(
            EventQueue events,
            SimulatedProcess process,
            Scenario scenario,
            HandlerHang hang,
            Consumer<CommandTask> onRun,
            Consumer<CommandTask> onDone) {
        ClusterConfig config = scenario.config();
        this.events = events;
        this.process = process;
        this.commandMicros = scenario.pace().commandMicros();
        this.scheduler =
                SchedulerFactory.stepped(config.scheduler(), config.workers(), config.workers(), scenario.capacity());

        this.onRun = onRun;
        this.onDone = onDone;
        this.hang = hang;
        this.awake = new boolean[scheduler.agents()];
    }

    @Override
    public boolean trySubmit(Task task) {
        if (!scheduler.trySubmit(new Watched((CommandTask) task))) {
            return false;
        }

        wake();
        return true;
    }

    @Override
    public void submit(Task task) {
        throw new Violation("A replica's loop must not wait for room in its scheduler.");
    }

    @Override
    public void awaitDone() {
        throw new Violation("A replica's loop must not wait for its workers.");
    }

    @Override
    public boolean isStalled() {
        // A real worker that hangs is not idle.
        return scheduler.isStalled() && !hang.isHolding();
    }

    @Override
    public void close() {
        scheduler.close();
    }

    private void wake() {
        for (int agent = 0; agent < awake.length; agent++) {
            if (!awake[agent]) {
                awake[agent] = true;
                stepAfter(agent, 10);
            }
        }
    }

    private void stepAfter(int agent, int micros) {
        process.after(events.aboutMicros(micros), () -> {
            finishedOne = false;
            process.offLoop(() -> awake[agent] = scheduler.step(agent));
            if (awake[agent]) {
                stepAfter(agent, finishedOne ? commandMicros : 1);
                wake();
            }
        });
    }

    private final class Watched implements Task {
        private final CommandTask task;

        Watched(CommandTask task) {
            this.task = task;
        }

        @Override
        public @Nullable Object kind() {
            return task.kind();
        }

        @Override
        public Footprint footprint() {
            return task.footprint();
        }

        @Override
        public Status run(Resumer resumer) {

            Resumer waking = () -> {
                resumer.resume();
                process.execute(SimulatedWorkers.this::wake);
            };
            onRun.accept(task);
            Status status = hang.holds(task, waking) ? Status.PARKED : task.run(waking);
            if (status == Status.DONE) {
                finishedOne = true;
                process.offLoop(() -> onDone.accept(task));
            }
            return status;
        }
    }
}
