package dev.rookery.internal.simulator;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.scheduling.SteppedScheduler;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A production scheduler whose workers move when the agenda says, so that the seed picks the order in which they finish. */
final class Workers implements Scheduler {
    private final Agenda agenda;
    private final Host host;
    private final int commandMicros;
    private final SteppedScheduler scheduler;
    private final Consumer<Job> onPlaced;
    private final Consumer<Job> onDone;
    private final HandlerHang hang;
    private final boolean[] awake;
    private boolean finishedOne;

    Workers(
            Agenda agenda,
            Host host,
            Scenario scenario,
            HandlerHang hang,
            Consumer<Job> onPlaced,
            Consumer<Job> onDone) {
        ClusterConfig config = scenario.config();
        this.agenda = agenda;
        this.host = host;
        this.commandMicros = scenario.pace().commandMicros();
        this.scheduler =
                SteppedScheduler.of(config.scheduler(), config.workers(), config.workers(), scenario.capacity());
        this.onPlaced = onPlaced;
        this.onDone = onDone;
        this.hang = hang;
        this.awake = new boolean[scheduler.agents()];
    }

    @Override
    public boolean trySubmit(Task task) {
        Watched watched = new Watched((Job) task);
        if (!scheduler.trySubmit(watched)) {
            return false;
        }
        watched.place();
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
        host.after(agenda.aboutMicros(micros), () -> {
            finishedOne = false;
            awake[agent] = scheduler.step(agent);
            if (awake[agent]) {
                stepAfter(agent, finishedOne ? commandMicros : 1);
                wake();
            }
        });
    }

    private final class Watched implements Task {
        private final Job job;

        private boolean placed;

        Watched(Job job) {
            this.job = job;
        }

        /** A job that runs in line does so before the scheduler has said that it takes it. */
        void place() {
            if (!placed) {
                placed = true;
                onPlaced.accept(job);
            }
        }

        @Override
        public @Nullable Object kind() {
            return job.kind();
        }

        @Override
        public Footprint footprint() {
            return job.footprint();
        }

        @Override
        public Status run(Resumer resumer) {
            place();
            Resumer waking = () -> {
                resumer.resume();
                host.execute(Workers.this::wake);
            };
            Status status = hang.holds(job, waking) ? Status.PARKED : job.run(waking);
            if (status == Status.DONE) {
                finishedOne = true;
                onDone.accept(job);
            }
            return status;
        }
    }
}
