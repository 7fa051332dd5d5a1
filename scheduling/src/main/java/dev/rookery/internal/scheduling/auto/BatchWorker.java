package dev.rookery.internal.scheduling.auto;

import static dev.rookery.internal.scheduling.auto.RingPool.NONE;

import dev.rookery.internal.scheduling.PendingCounter;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One worker of the {@code auto} scheduler. In a <i>turn</i> it takes a batch of ready tasks, runs it, and goes on with
 * the tasks that the batch has released. So a chain of conflicting tasks stays on one processor and passes through no
 * queue. The worker shares released tasks when it has too many, or when another worker could run them.
 */
final class BatchWorker {
    private final RingPool<TaskNode> nodes;
    private final ReadyTasks ready;
    private final WorkerLimiter workerLimiter;
    private final PendingCounter pendingTasks;
    private final SystemProbe probe;
    private final BatchTimer timer;

    /** The ready tasks that this worker has, and that are not in its batch. Empty while the batch runs. */
    private final NodeList released;

    private final TaskRemover remover;

    /** The numbers of nodes. Those before {@code next} are done, or {@link RingPool#NONE} if they parked. */
    private final int[] batch = new int[BatchTimer.MAX_BATCH_TASKS];

    private int size;
    private int next;
    private int unretired;
    private boolean sharedFirst;

    /** Tests whether this worker's thread is blocked. Non-null only while the worker is active. */
    private volatile @Nullable BooleanSupplier watched;

    private @Nullable BooleanSupplier isWaiting;

    BatchWorker(
            TaskGraph graph,
            ReadyTasks ready,
            WorkerLimiter workerLimiter,
            PendingCounter pendingTasks,
            SystemProbe probe,
            InlinePolicy policy) {
        this.nodes = graph.nodes;
        this.ready = ready;
        this.workerLimiter = workerLimiter;
        this.pendingTasks = pendingTasks;
        this.probe = probe;
        this.timer = new BatchTimer(probe, policy);
        this.released = new NodeList(nodes);
        this.remover = new TaskRemover(graph, released);
    }

    boolean hasWork() {
        return size > 0 || (workerLimiter.vacancies() > 0 && !ready.isEmpty());
    }

    boolean isBlocked() {
        BooleanSupplier test = watched;
        return test != null && test.getAsBoolean();
    }

    boolean step() {
        if (next < size && !timer.isOverdue()) {
            runNext();
        } else if (size > 0) {
            finishBatch();
        } else if (!ready.isEmpty() && workerLimiter.tryEnter()) {
            startTurn();
        } else {
            return false;
        }
        return true;
    }

    private void runNext() {
        TaskNode node = nodes.get(batch[next]);
        boolean done = node.attempt();
        timer.ran(node.kind(), done);
        if (!done) {
            batch[next] = NONE;
            node.park();
        }
        next++;
    }

    private void finishBatch() {
        // Backwards, since each task goes to the front of the list, and the oldest should come first.
        for (int i = next - 1; i >= 0; i--) {
            if (batch[i] != NONE) {
                remover.remove(nodes.get(batch[i]));
                unretired++;
            }
        }
        remover.flushKeys();
        if (released.isEmpty()) {
            remover.flush();
        }
        for (int i = size - 1; i >= next; i--) {
            released.addFirst(nodes.get(batch[i]));
        }
        size = 0;
        next = 0;
        if (!released.isEmpty()
                && !timer.isTurnOver()
                && released.first().kind().isKnownToBeShort()) {
            takeReleased();
            settleBatch();
        } else {
            endTurn();
            startTurn();
        }
    }

    private void endTurn() {
        remover.flush();
        timer.endTurn();
        if (unretired > 0) {
            timer.report(!released.isEmpty() || !ready.isEmpty());
            pendingTasks.retire(unretired);
            unretired = 0;
        }
    }

    /** The worker is active, and stops being so unless it gets a batch. */
    private void startTurn() {
        boolean mayGoOn = workerLimiter.vacancies() >= 0;
        if (mayGoOn && !released.isEmpty() && ready.isEmpty()) {
            takeReleased();
        } else {
            // The released tasks queue up behind the others, so that a long chain starves no task.
            shareReleased();
            if (mayGoOn) {
                takeReady();
            }
        }
        if (size == 0) {
            watched = null;
            workerLimiter.leave();
        } else {
            settleBatch();
        }
        if (!ready.isEmpty()) {
            workerLimiter.signalWork();
        }
        if (size > 0) {
            watchThread();
            timer.startTurn();
        }
    }

    private void takeReleased() {
        int share = released.size() == 1 ? 1 : ReadyTasks.shareOf(released.size(), timer.batchTasks(), sharers());
        while (size < share) {
            batch[size++] = released.removeFirst().id;
        }
    }

    /** The two queues take turns to be first, so that neither starves. */
    private void takeReady() {
        int limit = timer.batchTasks();
        int sharers = sharers();
        sharedFirst = !sharedFirst;
        size = sharedFirst ? ready.takeShared(batch, limit, sharers) : ready.takeSubmitted(batch, limit, sharers);
        if (size == 0) {
            size = sharedFirst ? ready.takeSubmitted(batch, limit, sharers) : ready.takeShared(batch, limit, sharers);
        }
    }

    /** Shares all tasks that this worker will not run now. A task that may be slow gets a batch to itself. */
    private void settleBatch() {
        boolean firstIsKnownToBeShort = nodes.get(batch[0]).kind().isKnownToBeShort();
        int kept = 1;
        for (int i = 1; i < size; i++) {
            TaskNode node = nodes.get(batch[i]);
            if (firstIsKnownToBeShort && node.kind().isKnownToBeShort()) {
                batch[kept++] = batch[i];
            } else {
                released.addLast(node);
            }
        }
        size = kept;
        if (!released.isEmpty()) {
            ready.share(released);
            workerLimiter.signalWork();
        }
    }

    private void shareReleased() {
        if (!released.isEmpty()) {
            ready.share(released);
        }
    }

    /** The number of workers that could start a batch now, including this one. */
    private int sharers() {
        return 1 + Math.max(0, workerLimiter.vacancies());
    }

    private void watchThread() {
        if (watched == null) {
            if (isWaiting == null) {
                isWaiting = probe.watchCaller();
            }
            watched = isWaiting;
        }
    }
}
