package dev.rookery.internal.scheduling.early;

import dev.rookery.internal.scheduling.Queues;
import dev.rookery.internal.scheduling.ScheduledTask;
import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.scheduling.Task;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jctools.queues.SpscArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Early scheduling: Algorithms 4 and 5 of Burgos et al., "Exploiting Concurrency in Sharded Parallel State Machine
 * Replication". The submitter puts a task in the queue of each worker that its class needs, and the task runs when it
 * is at the head of all those queues.
 *
 * <p>The paper's two barriers are a counter here, and the last worker to arrive runs the task rather than the
 * lowest-numbered worker, which saves a hand-over. A task stays at the head of its queues until it is done, so a task
 * that parks delays only later tasks.
 */
public class EarlyScheduling extends SchedulingAlgorithm {
    /** The classifier of Algorithm 4, which chooses a task's workers. Only the submitter calls it. */
    public interface Classifier {
        /**
         * The distinct workers that must all reach the task before it runs. The array must not be modified afterwards.
         */
        int[] workersFor(Task task);
    }

    private static final AtomicIntegerFieldUpdater<Request> ABSENT =
            AtomicIntegerFieldUpdater.newUpdater(Request.class, "absent");

    private final Classifier classifier;
    private final Worker[] workers;

    public EarlyScheduling(int workers, int capacity, Classifier classifier) {
        super(workers, capacity);
        Queues.checkAffordable(workers, "workers", capacity);
        this.classifier = classifier;
        this.workers = new Worker[workers];
        Arrays.setAll(this.workers, id -> new Worker(id, capacity));
    }

    @Override
    protected final void add(Task task) {
        Request request = new Request(task, classifier.workersFor(task));
        pendingTasks.add();
        for (int worker : request.workerIds) {
            Queues.put(workers[worker].queue, request);
            parking.wake(worker);
        }
    }

    @Override
    protected final boolean step(int agent) {
        return workers[agent].step();
    }

    @Override
    protected final boolean hasWork(int agent) {
        return workers[agent].hasWork();
    }

    private final class Request extends ScheduledTask {
        final int[] workerIds;
        /** How many of the task's workers have yet to reach it. The last worker need not decrement the count. */
        volatile int absent;
        /** The worker that arrived last. */
        int runner = -1;

        volatile boolean resumed;

        Request(Task task, int[] workerIds) {
            super(task);
            this.workerIds = workerIds;
            ABSENT.lazySet(this, workerIds.length);
        }

        @Override
        protected void requeue() {
            resumed = true;
            parking.wake(runner);
        }
    }

    private final class Worker {
        final int id;
        final SpscArrayQueue<Request> queue;
        /** The request that this worker has reached, and may not pass until it is done. */
        @Nullable
        Request held;

        Worker(int id, int capacity) {
            this.id = id;
            this.queue = new SpscArrayQueue<>(capacity);
        }

        boolean hasWork() {
            Request request = held;
            return request == null ? queue.peek() != null : request.isDone() || isMineToRunAgain(request);
        }

        boolean step() {
            Request request = held;
            if (request == null) {
                return arriveAtNext();
            }
            if (request.isDone()) {
                held = null;
                return true;
            }
            if (isMineToRunAgain(request)) {
                request.resumed = false;
                held = null;
                run(request);
                return true;
            }
            return false;
        }

        private boolean isMineToRunAgain(Request request) {
            return request.resumed && request.runner == id;
        }

        private boolean arriveAtNext() {
            Request request = queue.poll();
            if (request == null) {
                return false;
            }
            if (request.absent == 1 || ABSENT.decrementAndGet(request) == 0) {
                request.runner = id;
                run(request);
            } else {
                held = request;
            }
            return true;
        }

        private void run(Request request) {
            if (!request.run()) {
                held = request;
                return;
            }
            for (int worker : request.workerIds) {
                if (worker != id) {
                    parking.wake(worker);
                }
            }
            pendingTasks.retire(1);
        }
    }
}
