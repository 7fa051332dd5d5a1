package dev.rookery.internal.scheduling.auto;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.scheduling.PendingCounter;
import dev.rookery.scheduling.Task;

/**
 * Runs tasks on the submitter, if they conflict with no pending task. Such a task enters the graph only if it parks, or
 * submits another task. Only the submitter calls this class.
 */
final class InlineRunner {
    /**
     * A task that resumes itself and parks asks for a worker. It has cost the submitter a run for nothing, and the next
     * ones would probably do the same. A task that waits for another thread says nothing about the next ones.
     */
    private static final int TASKS_AFTER_PARK = 128;

    final InlineTimer timer;

    private final TaskGraph graph;
    private final TaskKinds kinds;

    private final ReadyTasks ready;
    private final WorkerLimiter workerLimiter;
    private final PendingCounter pendingTasks;
    private final NodeList released;
    private final TaskRemover remover;

    private TaskNode node;
    private boolean inRun;
    /** Whether a task is running that is neither in the graph nor counted as pending. */
    private boolean outsideGraph;

    private int tasksToPass;

    InlineRunner(
            TaskGraph graph,
            TaskKinds kinds,
            ReadyTasks ready,
            WorkerLimiter workerLimiter,
            PendingCounter pendingTasks,
            SystemProbe probe,
            InlinePolicy policy) {
        this.timer = new InlineTimer(probe, policy);
        this.graph = graph;
        this.kinds = kinds;

        this.ready = ready;
        this.workerLimiter = workerLimiter;
        this.pendingTasks = pendingTasks;
        this.released = new NodeList(graph.nodes);
        this.remover = new TaskRemover(graph, released);
        this.node = graph.newNode();
    }

    /** Whether a task is running inline. Runs must not nest, so the tasks that it submits go to the workers. */
    boolean isRunning() {
        return inRun;
    }

    /** Whether the next task should go to the workers, because one has lately asked for a worker. Counts that task. */
    boolean passesAfterPark() {
        if (tasksToPass == 0) {
            return false;
        }
        tasksToPass--;
        return true;
    }

    void run(Task task) {
        inRun = true;
        try {
            runAndFinish(task);
        } finally {
            inRun = false;
        }
    }

    private void runAndFinish(Task task) {
        TaskNode running = node;
        running.begin(task);
        outsideGraph = true;
        timer.start();
        boolean done = running.attempt();
        if (done && outsideGraph) {
            outsideGraph = false;
            if (timer.isIntervalOver()) {
                timer.endInterval(kinds.of(task), pendingTasks.pending() == 0);
            }
        } else {
            finishInGraph(running, task, done);
        }
    }

    /** Puts the running task in the graph, unless it is there. It is ready, since no task was added after it began. */
    void enterGraph() {
        if (outsideGraph) {
            Task task = requireNonNull(node.task());
            graph.insert(node, task.footprint(), kinds.of(task));
            pendingTasks.add();
            node = graph.newNode();
            outsideGraph = false;
        }
    }

    private void finishInGraph(TaskNode running, Task task, boolean done) {
        enterGraph();
        if (timer.isIntervalOver()) {
            timer.endInterval(kinds.of(task), false);
        }
        if (!done) {
            if (!running.park()) {
                tasksToPass = TASKS_AFTER_PARK;
            }
            return;
        }
        remover.remove(running);
        remover.flush();
        ready.share(released);
        pendingTasks.retire(1);
        workerLimiter.signalWork();
    }
}
