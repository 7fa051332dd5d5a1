package dev.rookery.internal.scheduling;

import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Task;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * A scheduling algorithm without its threads. An <i>agent</i> is the number of a worker: a thread or a simulator does
 * that worker's work by calling {@link #step}, which never blocks. One thread at a time adds tasks (the
 * <i>submitter</i>), and one thread at a time acts as a given agent.
 *
 * <p>A thread that makes work for an agent then wakes the agent through {@link #parking}. Under a simulator no agent
 * sleeps, so waking has no effect.
 */
public abstract class SchedulingAlgorithm {
    /** Supplies a kind of scheduler that lives in another module. {@link ServiceLoader} finds the providers. */
    public interface Provider {
        SchedulerKind kind();

        SchedulingAlgorithm create(int workers, int capacity, int window);
    }

    public final int agents;
    protected final PendingCounter pendingTasks;
    protected final WorkerParking parking;

    protected SchedulingAlgorithm(int agents, int capacity) {
        this.agents = agents;
        this.pendingTasks = new PendingCounter(capacity);
        this.parking = new WorkerParking(agents);
    }

    /** The exception for callers of a scheduler that has been closed, or in which a task has failed. */
    static IllegalStateException stopped(@Nullable Throwable failure) {
        return failure == null
                ? new IllegalStateException("the scheduler is closed")
                : new IllegalStateException("the scheduler stopped because a task threw " + failure, failure);
    }

    /**
     * Adds a task. The caller has checked that {@link #pendingTasks} has room, and this method counts the task there before
     * any agent can see it. If the user's code throws, nothing has changed.
     */
    protected abstract void add(Task task);

    /** Whether the submitter should {@linkplain #runInLine run the task itself}, and not add it. */
    public boolean favoursInLine(Task task) {
        return false;
    }

    /** Runs the task on the submitter, instead of {@link #add}. An exception from here is the task's failure. */
    public void runInLine(Task task) {
        throw new AssertionError("only workers run this scheduler's tasks");
    }

    /**
     * Flow control, called before a submit that may block. It may delay the submitter briefly, if that is faster
     * overall.
     */
    public void pace() throws InterruptedException {}

    /** Runs at most one task or one batch of bookkeeping, and says whether it did anything. */
    protected abstract boolean step(int agent);

    /** Whether a step is worth trying. If not, the agent may sleep until it is woken. */
    protected abstract boolean hasWork(int agent);

    /** How many times an idle agent polls for work before it sleeps. */
    public int spins() {
        return WorkerParking.SPINS;
    }

    /** The algorithm's background tasks; the same on every call. */
    protected List<BackgroundTask> backgroundTasks() {
        return List.of();
    }

    /**
     * Wakes another agent if more work is waiting. Algorithms whose agents share their work call this just before they
     * run a task, since the task may take long. The woken agent does the same in turn.
     */
    protected final void shareRemainingWork(int agent) {
        if (parking.needsWaking() && hasWork(agent)) {
            parking.wakeAny();
        }
    }
}
