package dev.rookery.internal.scheduling;

import static java.util.Objects.requireNonNull;

import dev.rookery.scheduling.Task;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A task inside a scheduler. It settles the race between a task that parks and a thread that resumes it. */
public abstract class ScheduledTask implements Task.Resumer {
    private static final AtomicIntegerFieldUpdater<ScheduledTask> STATE =
            AtomicIntegerFieldUpdater.newUpdater(ScheduledTask.class, "state");

    private static final int ACTIVE = 0;
    /** Resumed before it parked. */
    private static final int RESUMED = 1;

    private static final int PARKED = 2;
    private static final int DONE = 3;

    private volatile int state;
    /** Dropped when done, since a job can outlive its task in a graph or as somebody's resumer. */
    private @Nullable Task task;

    protected ScheduledTask(Task task) {
        this.task = task;
    }

    /** One that has no task yet. */
    public ScheduledTask() {
        state = DONE;
    }

    /** Gives a job that is done its next task. A resume that was meant for an earlier one can cause an extra run. */
    public final void begin(Task next) {
        task = next;
        STATE.lazySet(this, ACTIVE);
    }

    /** Makes the job runnable again, and wakes an agent for it. Called once for each park, on any thread. */
    protected abstract void requeue();

    /** Runs the task once, and says whether it is done. If not, another agent may already have the job. */
    public final boolean run() {
        if (attempt()) {
            return true;
        }
        park();
        return false;
    }

    /** The first half of {@link #run}. A job that is not done stays the caller's until {@link #park}. */
    public final boolean attempt() {
        Task.Status status = requireNonNull(task).run(this);
        if (requireNonNull(status, "a task must return DONE or PARKED, not null") == Task.Status.DONE) {
            task = null;
            STATE.lazySet(this, DONE);
            return true;
        }
        return false;
    }

    public final void park() {
        if (!STATE.compareAndSet(this, ACTIVE, PARKED)) {
            // An exchange, not a store, so that the next run sees the writes of everyone who has resumed it so far.
            STATE.getAndSet(this, ACTIVE);
            requeue();
        }
    }

    @Override
    public final void resume() {
        int seen;
        do {
            seen = state;
        } while (seen != DONE && !STATE.compareAndSet(this, seen, seen == PARKED ? ACTIVE : RESUMED));
        if (seen == PARKED) {
            requeue();
        }
    }

    public final boolean isDone() {
        return state == DONE;
    }

    /** Null once it is done. */
    public final @Nullable Task task() {
        return task;
    }
}
