package dev.rookery.internal.scheduling.auto;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.scheduling.BackgroundTask;
import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.List;

/**
 * The {@code auto} scheduler: late scheduling that adapts to the load.
 *
 * <ul>
 *   <li>The {@link InlineRunner} runs a task on the submitter, if its kind is {@linkplain TaskKinds known to be short},
 *       it conflicts with no pending task, and either the {@link InlinePolicy} finds that faster or the workers are
 *       behind.
 *   <li>Otherwise the submitter inserts the task in the {@link TaskGraph}, and a {@link BatchWorker} runs it.
 *   <li>{@link WorkerLimiter} decides how many workers run at once.
 * </ul>
 */
public final class AutoScheduling extends SchedulingAlgorithm {
    /** Some tens of microseconds. */
    private static final int LONG_SPINS = 512;

    private static final int MIN_LEAD_TASKS = 128;
    /** For each processor, the pending short tasks that its cache still holds. A longer lead makes each task dearer. */
    private static final int CACHED_TASKS = 1024;

    private final InlinePolicy policy;
    private final TaskKinds kinds;
    private final TaskGraph graph = new TaskGraph(this::resumed);
    private final ReadyTasks ready;
    private final WorkerLimiter workerLimiter;
    private final BatchWorker[] workers;
    private final InlineRunner inLine;

    /** With this many ready tasks, the workers have enough to do while the submitter runs a short task itself. */
    private final int backlogTasks;

    /** The least number of pending tasks at which the submitter waits for the workers. */
    private int lead = MIN_LEAD_TASKS;

    public AutoScheduling(int workers, int capacity, SystemProbe probe, InlinePolicy.Limits limits) {
        super(workers, capacity);
        this.policy = new InlinePolicy(limits, probe.nanos());
        this.kinds = new TaskKinds(limits);
        this.ready = new ReadyTasks(graph.nodes, capacity);
        this.workerLimiter = new WorkerLimiter(workers, probe.processors(), parking, ready);
        this.inLine = new InlineRunner(graph, kinds, ready, workerLimiter, pendingTasks, probe, policy);
        this.backlogTasks = Math.min((capacity + 1) / 2, BatchTimer.MAX_BATCH_TASKS * workerLimiter.processors);
        this.workers = new BatchWorker[workers];
        for (int id = 0; id < workers; id++) {
            this.workers[id] = new BatchWorker(graph, ready, workerLimiter, pendingTasks, probe, policy);
            workerLimiter.watch(this.workers[id]::isBlocked);
        }
    }

    @Override
    public boolean favoursInLine(Task task) {
        if (pendingTasks.pending() == 0) {
            return policy.favoursInLine() && mayRunInLine(task);
        }
        if (policy.areTasksCostly() || inLine.passesAfterPark()) {
            workerLimiter.endReservation();
            return false;
        }
        boolean behind = ready.submitted() >= backlogTasks;
        if (!(behind || policy.favoursInLine()) || !mayRunInLine(task) || !graph.isClearFor(task.footprint())) {
            return false;
        }
        if (behind) {
            workerLimiter.reserveProcessor();
        }
        return true;
    }

    @Override
    public void runInLine(Task task) {
        inLine.run(task);
    }

    @Override
    protected void add(Task task) {
        Footprint footprint = requireNonNull(task.footprint(), "a task's footprint");
        TaskKinds.Kind kind = kinds.of(task);
        // A task that is running inline may itself be submitting this task.
        inLine.enterGraph();
        if (graph.isOversized() && pendingTasks.pending() == 0) {
            graph.shrink();
        }
        TaskNode node = graph.newNode();
        node.begin(task);
        pendingTasks.add();
        if (graph.insert(node, footprint, kind)) {
            ready.addSubmitted(node);
            workerLimiter.signalWork();
        }
    }

    /**
     * Lets the workers catch up with short tasks. If those are cheap it waits for all, so that the next can run inline
     * whatever its keys. Otherwise it keeps the graph small while no worker lacks a task, and during a trial, which a
     * backlog would prolong.
     */
    @Override
    public void pace() throws InterruptedException {
        int pending = pendingTasks.pending();
        if (pending == 0) {
            lead = MIN_LEAD_TASKS;
        } else if (pending >= lead && !policy.areTasksCostly()) {
            int cached = CACHED_TASKS * workerLimiter.processors;
            if (policy.areTasksCheap()) {
                awaitWorkers(0, pending);
            } else if (pending >= cached && (workerLimiter.vacancies() <= 0 || policy.isOnTrial())) {
                awaitWorkers(cached / 2, pending);
            }
        }
    }

    @Override
    protected boolean step(int agent) {
        return workers[agent].step();
    }

    @Override
    protected boolean hasWork(int agent) {
        return workers[agent].hasWork();
    }

    /**
     * Spins longer while tasks wait for running tasks, since they are often ready before a parked worker could wake.
     */
    @Override
    public int spins() {
        return workerLimiter.leaveAProcessorIdle() && graph.hasWaitingTask() ? LONG_SPINS : super.spins();
    }

    @Override
    protected List<BackgroundTask> backgroundTasks() {
        return List.of(workerLimiter, inLine.timer);
    }

    private boolean mayRunInLine(Task task) {
        return !inLine.isRunning() && task.footprint() != null && kinds.of(task).isKnownToBeShort();
    }

    private void awaitWorkers(int wanted, int pending) throws InterruptedException {
        workerLimiter.endReservation();
        // If more tasks are left, they are parked or slow, and it is no use waiting for them again soon.
        lead = pendingTasks.awaitAtMost(wanted) ? MIN_LEAD_TASKS : Math.min(2 * pending, pendingTasks.capacity);
    }

    private void resumed(TaskNode node) {
        ready.share(node);
        workerLimiter.signalWork();
    }
}
