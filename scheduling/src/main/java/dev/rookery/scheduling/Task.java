package dev.rookery.scheduling;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A unit of work for a {@link Scheduler}. */
public interface Task {
    /** How one run of a task ended. */
    enum Status {
        /** Finished: tasks that conflict with it may start. */
        DONE,
        /** Waiting for {@link Resumer#resume()}. It keeps its place in the conflict order, and gives up its thread. */
        PARKED
    }

    /** Wakes one task. Any thread may call it. */
    interface Resumer {
        /**
         * Has the task run again. A call made while the task still runs takes effect when it parks, and several calls
         * may count as one. A call after the task is done at most causes an extra run of another task that parks.
         */
        void resume();
    }

    /** A task that runs the action once, and never parks. */
    static Task of(Footprint footprint, Runnable action) {
        Objects.requireNonNull(footprint, "footprint");
        Objects.requireNonNull(action, "action");
        return new Task() {
            @Override
            public Footprint footprint() {
                return footprint;
            }

            @Override
            public Object kind() {
                return action.getClass();
            }

            @Override
            public Status run(Resumer resumer) {
                action.run();
                return Status.DONE;
            }
        };
    }

    /** What the task touches; the same on every call. */
    Footprint footprint();

    /**
     * Equal for tasks that run the same code, and the same on every call. {@link SchedulerKind#AUTO} lets the submitter
     * run only kinds that it has measured to be short. Null means that earlier tasks predict nothing about this task,
     * so a worker runs it.
     */
    default @Nullable Object kind() {
        return getClass();
    }

    /**
     * Runs on a worker or the submitter, after every earlier task that conflicts with this one is done, and sees their
     * writes. Runs of one task never overlap, and each sees the writes of the one before.
     */
    Status run(Resumer resumer);
}
