package dev.rookery.internal.socket;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Decides which thread runs a {@link ThreadHandoffEventLoop}. While that thread runs a task inline, a watcher
 * looks at it every few milliseconds, and has a new thread take over if it finds the same run twice.
 */
final class LoopThreadHandoff {
    /** One run of a task on the loop's thread, outside the loop. Runs are compared by identity. */
    static final class InlineRun {
        private final Thread thread;
        private final Runnable task;
        private final Runnable ifReplaced;
        private final AtomicBoolean takeoverStarted = new AtomicBoolean();

        InlineRun(Thread thread, Runnable task, Runnable ifReplaced) {
            this.thread = thread;
            this.task = task;
            this.ifReplaced = ifReplaced;
        }
    }

    private static final long WATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** The sockets wait during an inline run, so after a longer one there are none for a while. */
    private static final long SHORT_RUN_NANOS = TimeUnit.MICROSECONDS.toNanos(250);

    private static final int PAUSE_FACTOR = 20;
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The owning thread, or the current inline run. Changing it hands all of the loop's state over. */
    private final AtomicReference<@Nullable Object> owner = new AtomicReference<>();

    private final ThreadFactory threads;
    private final Runnable runLoop;
    private volatile @Nullable InlineRun latest;
    private volatile boolean watcherSleeps;
    private volatile boolean closed;

    /** This field and the next are for the owning thread. */
    private @Nullable Thread watcher;

    private long pausedUntilNanos = System.nanoTime();

    /** @param runLoop returns when the loop has ended or its thread has been replaced */
    LoopThreadHandoff(ThreadFactory threads, Runnable runLoop) {
        this.threads = threads;
        this.runLoop = runLoop;
    }

    void start() {
        Thread first = threads.newThread(runLoop);
        owner.set(first);
        first.start();
    }

    boolean isOwner(Thread thread) {
        return owner.get() == thread;
    }

    boolean isRunningInline() {
        return owner.get() instanceof InlineRun;
    }

    /** Starts the watcher if need be, and returns whether an inline run may follow. For the owner. */
    boolean prepareInlineRun() {
        return !closed && System.nanoTime() - pausedUntilNanos >= 0 && (watcher != null || tryStartWatcher());
    }

    /** Runs the task on the owner's thread, and returns whether that thread is still the owner. */
    boolean runInline(InlineRun run) {
        owner.set(run);
        latest = run;
        if (watcherSleeps) {
            LockSupport.unpark(watcher);
        }
        long startNanos = System.nanoTime();
        run.task.run();
        if (!owner.compareAndSet(run, run.thread)) {
            return false;
        }
        // The task may have set the interrupt flag, which would keep the selector from waiting.
        Thread.interrupted();
        long tookNanos = System.nanoTime() - startNanos;
        if (tookNanos > SHORT_RUN_NANOS) {
            pause(PAUSE_FACTOR * tookNanos);
        }
        return true;
    }

    /** Has a new thread take over if this thread is in an inline run. */
    void replaceIfInline() {
        if (owner.get() instanceof InlineRun run && run.thread == Thread.currentThread()) {
            replace(run);
        }
    }

    /** Ends the watcher. For the owner. */
    void close() {
        closed = true;
        if (watcher != null) {
            LockSupport.unpark(watcher);
        }
    }

    private void replace(InlineRun run) {
        if (run.takeoverStarted.compareAndSet(false, true)) {
            try {
                threads.newThread(() -> takeOver(run)).start();
            } catch (OutOfMemoryError noMoreThreads) {
                // The watcher tries again when it next looks.
                run.takeoverStarted.set(false);
            }
        }
    }

    private void takeOver(InlineRun run) {
        if (owner.compareAndSet(run, Thread.currentThread())) {
            pause(MAX_PAUSE_NANOS);
            run.ifReplaced.run();
            runLoop.run();
        }
    }

    private void pause(long nanos) {
        pausedUntilNanos = System.nanoTime() + Math.min(nanos, MAX_PAUSE_NANOS);
    }

    private boolean tryStartWatcher() {
        try {
            Thread thread = threads.newThread(this::watch);
            thread.setName(Thread.currentThread().getName() + "-watch");
            thread.setDaemon(true);
            thread.start();
            watcher = thread;
            return true;
        } catch (OutOfMemoryError noMoreThreads) {
            pause(MAX_PAUSE_NANOS);
            return false;
        }
    }

    private void watch() {
        for (InlineRun seen = null; !closed; ) {
            InlineRun run = latest;
            if (run == seen && run != null && owner.get() == run) {
                replace(run);
            } else if (run == seen) {
                watcherSleeps = true;
                while (latest == seen && !closed) {
                    Thread.interrupted();
                    LockSupport.park(this);
                }
                watcherSleeps = false;
                continue;
            }
            seen = run;
            sleep();
        }
    }

    /** A permit that is left from a wake-up must not cut the interval short. */
    private void sleep() {
        long endNanos = System.nanoTime() + WATCH_NANOS;
        for (long leftNanos = WATCH_NANOS; leftNanos > 0 && !closed; leftNanos = endNanos - System.nanoTime()) {
            // An interrupt would make every park return at once.
            Thread.interrupted();
            LockSupport.parkNanos(this, leftNanos);
        }
    }
}
