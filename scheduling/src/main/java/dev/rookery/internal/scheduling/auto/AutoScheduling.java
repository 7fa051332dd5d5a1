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
 *   <li>The {@link InlineRunner} runs a task on the submitter, if the {@link InlinePolicy} finds that faster, the
 *       task's kind is {@linkplain TaskKinds trusted} and no other task is pending.
 *   <li>Otherwise the submitter inserts the task in the {@link TaskGraph}, and a {@link BatchWorker} runs it.
 *   <li>{@link ActiveWorkers} decides how many workers run at once.
 * </ul>
 */
public final class AutoScheduling extends SchedulingAlgorithm {
    /** Some tens of microseconds. */
    private static final int LONG_SPINS = 512;

    private static final int MIN_LEAD_TASKS = 128;

    private final InlinePolicy policy;
    private final TaskKinds kinds;
    private final TaskGraph graph = new TaskGraph(this::resumed);
    private final ReadyTasks ready;
    private final ActiveWorkers activeWorkers;
    private final BatchWorker[] workers;
    private final InlineRunner inLine;

    /** The number of pending tasks at which a submitter of cheap tasks waits for the workers. */
    private int lead = MIN_LEAD_TASKS;

    public AutoScheduling(int workers, int capacity, SystemProbe probe, InlinePolicy.Limits limits) {
        super(workers, capacity);
        this.policy = new InlinePolicy(limits, probe.nanos());
        this.kinds = new TaskKinds(limits);
        this.ready = new ReadyTasks(graph.nodes, capacity);
        this.activeWorkers = new ActiveWorkers(workers, probe.processors(), parking, ready);
        this.inLine = new InlineRunner(graph, kinds, ready, activeWorkers, pendingTasks, probe, policy);
        this.workers = new BatchWorker[workers];
        for (int id = 0; id < workers; id++) {
            this.workers[id] = new BatchWorker(graph, ready, activeWorkers, pendingTasks, probe, policy);
            activeWorkers.watch(this.workers[id]::isBlocked);
        }
    }

    @Override
    public boolean favoursInLine(Task task) {
        return policy.favoursInLine()
                && pendingTasks.pending() == 0
                && !inLine.isOutsideGraph()
                && task.footprint() != null
                && kinds.of(task).isTrusted();
    }

    @Override
    public void runInLine(Task task) {
        inLine.run(task);
    }

    @Override
    protected void add(Task task) {
        Footprint footprint = requireNonNull(task.footprint(), "a task's footprint");
        TaskKinds.Kind kind = kinds.of(task);
        // A task that is running in line may itself be submitting this task.
        inLine.enterGraph();
        if (graph.isOversized() && pendingTasks.pending() == 0) {
            graph.shrink();
        }
        TaskNode node = graph.newNode();
        node.begin(task);
        pendingTasks.add();
        if (graph.insert(node, footprint, kind)) {
            ready.addSubmitted(node);
            activeWorkers.signalWork();
        }
    }

    /** Lets the workers catch up, since a submitter that stays ahead of them could never run a task in line. */
    @Override
    public void pace() throws InterruptedException {
        if (!policy.areTasksCheap()) {
            return;
        }
        int pending = pendingTasks.pending();
        if (pending == 0) {
            lead = MIN_LEAD_TASKS;
        } else if (pending >= lead) {
            pendingTasks.awaitDrainedOrStalled();
            // If tasks are left, they are parked or slow, and it is no use waiting for them again soon.
            lead = Math.min(2 * pending, pendingTasks.capacity);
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
        return activeWorkers.leaveAProcessorIdle() && graph.hasWaitingTask() ? LONG_SPINS : super.spins();
    }

    @Override
    protected List<BackgroundTask> backgroundTasks() {
        return List.of(activeWorkers, inLine.timer);
    }

    private void resumed(TaskNode node) {
        ready.share(node);
        activeWorkers.signalWork();
    }
}
