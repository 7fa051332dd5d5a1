package dev.rookery.internal.scheduling;

import static java.util.Objects.requireNonNull;

import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs each agent and each {@link BackgroundTask} of a {@link SchedulingAlgorithm} on a thread of its own. */
public final class ThreadedScheduler implements Scheduler {
    /** Why the scheduler stopped: a task's failure, or none if it was closed. */
    private record Stop(@Nullable Throwable failure) {}

    private static final long NO_THREAD = 0;

    private final SchedulingAlgorithm algorithm;
    private final Consumer<Throwable> onFailure;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable Stop> stop = new AtomicReference<>();

    /**
     * The id of the thread that is running a task inline. Not volatile: another thread may read a stale id, but never
     * its own id.
     */
    private long inLineThread = NO_THREAD;

    private ThreadedScheduler(SchedulingAlgorithm algorithm, String threadName, Consumer<Throwable> onFailure) {
        this.algorithm = algorithm;
        this.onFailure = onFailure;
        for (int id = 0; id < algorithm.agents; id++) {
            int agent = id;
            threads.add(new Thread(() -> runReportingFailure(() -> work(agent)), threadName + "-" + agent));
        }
        for (BackgroundTask backgroundTask : algorithm.backgroundTasks()) {
            threads.add(new Thread(
                    () -> runReportingFailure(() -> runBackgroundTask(backgroundTask)),
                    threadName + "-" + backgroundTask.name));
        }
    }

    public static Scheduler start(SchedulingAlgorithm algorithm, String threadName, Consumer<Throwable> onFailure) {
        ThreadedScheduler scheduler = new ThreadedScheduler(algorithm, threadName, onFailure);
        try {
            scheduler.threads.forEach(Thread::start);
        } catch (OutOfMemoryError noMoreThreads) {
            scheduler.close();
            throw noMoreThreads;
        }
        return scheduler;
    }

    @Override
    public boolean trySubmit(Task task) {
        requireNonNull(task, "task");
        checkRunning();
        if (!algorithm.pendingTasks.hasRoom()) {
            return false;
        }
        // A pending interrupt belongs to the submitter, and must not reach a task.
        if (algorithm.favoursInLine(task) && !Thread.currentThread().isInterrupted()) {
            runInLine(task);
        } else {
            algorithm.add(task);
        }
        return true;
    }

    @Override
    public void submit(Task task) throws InterruptedException {
        algorithm.pace();
        while (!trySubmit(task)) {
            algorithm.pendingTasks.awaitRoom();
        }
    }

    @Override
    public void awaitDone() throws InterruptedException {
        if (isInLine() || threads.contains(Thread.currentThread())) {
            throw new IllegalStateException("a task that calls awaitDone() would wait for itself");
        }
        // A task that failed inline is not counted as pending.
        while (!algorithm.pendingTasks.isEmpty() || hasFailed()) {
            checkRunning();
            algorithm.pendingTasks.awaitAdded();
        }
    }

    @Override
    public boolean isStalled() {
        return isStopped() || (!isInLine() && algorithm.parking.allAsleep());
    }

    @Override
    public void close() {
        stop(null);
        Thread self = Thread.currentThread();
        threads.stream().filter(thread -> thread != self).forEach(Thread::interrupt);
        // Two workers that close at once would wait for each other.
        if (!threads.contains(self)) {
            threads.forEach(ThreadedScheduler::joinUninterruptibly);
        }
    }

    private void runInLine(Task task) {
        inLineThread = Thread.currentThread().getId();
        try {
            algorithm.runInLine(task);
        } catch (Throwable failure) {
            fail(failure);
        } finally {
            inLineThread = NO_THREAD;
        }
    }

    private boolean isInLine() {
        return inLineThread == Thread.currentThread().getId();
    }

    private void work(int agent) {
        BooleanSupplier reasonToWake = () -> algorithm.hasWork(agent) || isStopped();
        while (mayTakeStep()) {
            if (!algorithm.step(agent)) {
                algorithm.parking.idle(agent, algorithm.spins(), reasonToWake);
            }
        }
    }

    private void runBackgroundTask(BackgroundTask backgroundTask) {
        BooleanSupplier reasonToWake = () -> backgroundTask.hasWork() || isStopped();
        while (mayTakeStep()) {
            LockSupport.parkNanos(backgroundTask.pauseNanos());
            if (!backgroundTask.step()) {
                backgroundTask.sleep(reasonToWake);
            }
        }
    }

    private void runReportingFailure(Runnable loop) {
        try {
            loop.run();
        } catch (Throwable failure) {
            fail(failure);
        }
    }

    private void fail(Throwable failure) {
        // Only the first failure is reported, and a task that close() interrupted has not failed.
        if (stop(failure)) {
            onFailure.accept(failure);
        }
    }

    private boolean mayTakeStep() {
        // One task's interrupt must not reach the next task. close() sets the stop before it interrupts, so clearing
        // the interrupt here never hides a close.
        Thread.interrupted();
        return !isStopped();
    }

    private boolean stop(@Nullable Throwable failure) {
        boolean first = stop.compareAndSet(null, new Stop(failure));
        algorithm.pendingTasks.abandon();
        for (int agent = 0; agent < algorithm.agents; agent++) {
            algorithm.parking.wake(agent);
        }
        algorithm.backgroundTasks().forEach(BackgroundTask::wake);
        return first;
    }

    private boolean isStopped() {
        return stop.get() != null;
    }

    private boolean hasFailed() {
        Stop reason = stop.get();
        return reason != null && reason.failure() != null;
    }

    private void checkRunning() {
        Stop reason = stop.get();
        if (reason != null) {
            throw SchedulingAlgorithm.stopped(reason.failure());
        }
    }

    private static void joinUninterruptibly(Thread worker) {
        boolean interrupted = false;
        while (worker.isAlive()) {
            try {
                worker.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
