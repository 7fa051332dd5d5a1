package dev.rookery.internal.scheduling;

import static java.util.Objects.requireNonNull;

import dev.rookery.scheduling.Task;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A task's state inside a scheduler. It resolves the race between the task parking and a thread resuming it. */
public abstract class ScheduledTask implements Task.Resumer {
    private static final AtomicIntegerFieldUpdater<ScheduledTask> STATE =
            AtomicIntegerFieldUpdater.newUpdater(ScheduledTask.class, "state");

    private static final int ACTIVE = 0;
    /** The task was resumed before it parked. */
    private static final int RESUMED = 1;

    private static final int PARKED = 2;
    private static final int DONE = 3;

    private volatile int state;
    /** Cleared when the task is done, since this object can outlive it in a graph or as a {@link Task.Resumer}. */
    private @Nullable Task task;

    protected ScheduledTask(Task task) {
        this.task = task;
    }

    /** Creates an instance without a task; {@link #begin} supplies one. */
    public ScheduledTask() {
        state = DONE;
    }

    /**
     * Reuses this instance for the next task, once the previous task is done. A late resume that was meant for an
     * earlier task can cause an extra run.
     */
    public final void begin(Task next) {
        task = next;
        STATE.lazySet(this, ACTIVE);
    }

    /** Makes the task runnable again, and wakes an agent for it. Called once for each park, on any thread. */
    protected abstract void requeue();

    /** Runs the task once, and returns whether it is done. If not, another agent may already be running it again. */
    public final boolean run() {
        if (attempt()) {
            return true;
        }
        park();
        return false;
    }

    /** The first half of {@link #run}. The caller owns an unfinished task until it calls {@link #park}. */
    public final boolean attempt() {
        Task.Status status = requireNonNull(task).run(this);
        if (requireNonNull(status, "a task must return DONE or PARKED, not null") == Task.Status.DONE) {
            task = null;
            STATE.lazySet(this, DONE);
            return true;
        }
        return false;
    }

    /** Returns false if the task has been resumed already, and so is runnable again. */
    public final boolean park() {
        if (STATE.compareAndSet(this, ACTIVE, PARKED)) {
            return true;
        }
        // An exchange, not a store, so that the next run sees the writes of everyone who has resumed it so far.
        STATE.getAndSet(this, ACTIVE);
        requeue();
        return false;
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

    /** The task, or null once it is done. */
    public final @Nullable Task task() {
        return task;
    }
}
