package dev.rookery.internal.scheduling;

import static java.util.Objects.checkIndex;
import static java.util.Objects.requireNonNull;

import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler without threads, for one thread that decides which agent steps next. It is deterministic: the same calls
 * always have the same effect. Where a threaded scheduler would block, this scheduler steps its agents in turn.
 */
public final class SteppedScheduler implements Scheduler {

    private final SchedulingAlgorithm algorithm;
    private boolean stepping;
    private boolean stopped;
    private @Nullable Throwable failure;

    public SteppedScheduler(SchedulingAlgorithm algorithm) {
        this.algorithm = algorithm;
    }

    /** The number of agents: first the workers, then an agent for each {@link BackgroundTask}. */
    public int agents() {
        return algorithm.agents + algorithm.backgroundTasks().size();
    }

    public int workers() {
        return algorithm.agents;
    }

    /**
     * Has the agent run at most one task or one batch of bookkeeping, and returns whether it did anything. An exception
     * from a task stops the scheduler and is rethrown here.
     */
    public boolean step(int agent) {
        checkIndex(agent, agents());
        return !stopped
                && move(() -> agent < algorithm.agents
                        ? algorithm.step(agent)
                        : algorithm
                                .backgroundTasks()
                                .get(agent - algorithm.agents)
                                .step());
    }

    /** An exception from a task that runs inline stops the scheduler and is rethrown here. */
    @Override
    public boolean trySubmit(Task task) {
        requireNonNull(task, "task");
        checkRunning();
        if (!algorithm.pendingTasks.hasRoom()) {
            return false;
        }
        if (algorithm.favoursInLine(task)) {
            return move(() -> {
                algorithm.runInLine(task);
                return true;
            });
        }
        algorithm.add(task);
        return true;
    }

    @Override
    public void submit(Task task) {
        while (!trySubmit(task)) {
            stepAll();
        }
    }

    @Override
    public void awaitDone() {
        while (!algorithm.pendingTasks.isEmpty() || failure != null) {
            checkRunning();
            stepAll();
        }
    }

    @Override
    public boolean isStalled() {
        for (int agent = 0; agent < algorithm.agents && !stopped; agent++) {
            if (stepping || algorithm.hasWork(agent)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void close() {
        stopped = true;
    }

    private boolean move(BooleanSupplier action) {
        stepping = true;
        try {
            return action.getAsBoolean();
        } catch (RuntimeException | Error e) {
            stopped = true;
            failure = e;
            throw e;
        } finally {
            stepping = false;
        }
    }

    private void stepAll() {
        boolean moved = false;
        for (int agent = 0; agent < agents(); agent++) {
            moved |= step(agent);
        }
        if (!moved) {
            throw new IllegalStateException("this would wait for ever: resume a parked task first");
        }
    }

    private void checkRunning() {
        if (stopped) {
            throw SchedulingAlgorithm.stopped(failure);
        }
    }
}
