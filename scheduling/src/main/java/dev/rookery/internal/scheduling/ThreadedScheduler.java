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

/** Runs each agent and each chore of a {@link Core} on a thread of its own. */
public final class ThreadedScheduler implements Scheduler {
    /** Why the scheduler stopped: a task's failure, or none if it was closed. */
    private record Stop(@Nullable Throwable failure) {}

    private static final long NOBODY = 0;

    private final Core core;
    private final Consumer<Throwable> onFailure;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable Stop> stop = new AtomicReference<>();

    /** The id of the thread that runs a task in line. Others may read a stale one, but never their own. */
    private long inLineThread = NOBODY;

    private ThreadedScheduler(Core core, String threadName, Consumer<Throwable> onFailure) {
        this.core = core;
        this.onFailure = onFailure;
        for (int id = 0; id < core.agents; id++) {
            int agent = id;
            threads.add(new Thread(() -> guard(() -> work(agent)), threadName + "-" + agent));
        }
        for (Chore chore : core.chores()) {
            threads.add(new Thread(() -> guard(() -> attend(chore)), threadName + "-" + chore.name));
        }
    }

    public static Scheduler start(Core core, String threadName, Consumer<Throwable> onFailure) {
        ThreadedScheduler scheduler = new ThreadedScheduler(core, threadName, onFailure);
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
        if (!core.backlog.hasRoom()) {
            return false;
        }
        // An interrupt is the submitter's to keep, and must not reach a task.
        if (core.favoursInLine(task) && !Thread.currentThread().isInterrupted()) {
            runInLine(task);
        } else {
            core.add(task);
        }
        return true;
    }

    @Override
    public void submit(Task task) throws InterruptedException {
        core.pace();
        while (!trySubmit(task)) {
            core.backlog.awaitRoom();
        }
    }

    @Override
    public void awaitDone() throws InterruptedException {
        if (isInLine() || threads.contains(Thread.currentThread())) {
            throw new IllegalStateException("a task that calls awaitDone() would wait for itself");
        }
        // A task that failed in line is in no backlog.
        while (!core.backlog.isEmpty() || hasFailed()) {
            checkRunning();
            core.backlog.awaitAdded();
        }
    }

    @Override
    public boolean isStalled() {
        return isStopped() || (!isInLine() && core.sleepers.allAsleep());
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
            core.runInLine(task);
        } catch (Throwable failure) {
            fail(failure);
        } finally {
            inLineThread = NOBODY;
        }
    }

    private boolean isInLine() {
        return inLineThread == Thread.currentThread().getId();
    }

    private void work(int agent) {
        BooleanSupplier reasonToWake = () -> core.hasWork(agent) || isStopped();
        while (mayTakeStep()) {
            if (!core.step(agent)) {
                core.sleepers.idle(agent, core.spins(), reasonToWake);
            }
        }
    }

    private void attend(Chore chore) {
        BooleanSupplier reasonToWake = () -> chore.hasWork() || isStopped();
        while (mayTakeStep()) {
            LockSupport.parkNanos(chore.pauseNanos());
            if (!chore.step()) {
                chore.sleep(reasonToWake);
            }
        }
    }

    private void guard(Runnable loop) {
        try {
            loop.run();
        } catch (Throwable failure) {
            fail(failure);
        }
    }

    private void fail(Throwable failure) {
        // Only the first counts, and a task that close() interrupted has not failed.
        if (stop(failure)) {
            onFailure.accept(failure);
        }
    }

    private boolean mayTakeStep() {
        // One task's interrupt must not reach the next. Closing stops before it interrupts, so its own is never lost.
        Thread.interrupted();
        return !isStopped();
    }

    private boolean stop(@Nullable Throwable failure) {
        boolean first = stop.compareAndSet(null, new Stop(failure));
        core.backlog.abandon();
        for (int agent = 0; agent < core.agents; agent++) {
            core.sleepers.wake(agent);
        }
        core.chores().forEach(Chore::wake);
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
            throw Core.stopped(reason.failure());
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
