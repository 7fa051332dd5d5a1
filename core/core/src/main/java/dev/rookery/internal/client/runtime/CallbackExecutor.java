package dev.rookery.internal.client.runtime;

import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Completes futures and calls listeners in order, off the client's loop. One thread does so at a time. If that thread
 * is found blocked in a future's callbacks, another takes over, so a blocking callback delays the rest only briefly.
 */
final class CallbackExecutor {
    /** One piece of work. */
    interface Item extends Runnable {
        /** Whether later items may start while this one is still running. */
        boolean canBeOvertaken();

        /** Called when later items start although this one is still running, because the client is closing. */
        default void abandon() {}
    }

    private static final int MAX_THREADS = 256;
    private static final long WATCH_MILLIS = 5;
    private static final int CLOSING_CHECKS = 200;

    /** The limits on open calls and on undelivered events bound this. Guarded by this, like the next three. */
    private final Queue<Item> queue = new ArrayDeque<>();

    private @Nullable Object drainerToken;
    private @Nullable Item running;
    private int threadCount;

    private final ExecutorService threads =
            Executors.newCachedThreadPool(new DefaultThreadFactory("rookery-callback", true));

    @SuppressWarnings("ThreadLocalUsage") // A callback of one client may wait for another client.
    private final ThreadLocal<Boolean> ownThread = ThreadLocal.withInitial(() -> false);

    private final CoalescingTask start;
    private final CoalescingTask watch;
    private @Nullable Item runningAtLastCheck;

    CallbackExecutor(EventLoop loop) {
        start = new CoalescingTask(loop, this::start);
        watch = new CoalescingTask(loop, WATCH_MILLIS, this::watch);
    }

    boolean isCallingBack() {
        return ownThread.get();
    }

    /** For the loop's thread. */
    synchronized void add(Item item) {
        queue.add(item);
        start.request();
    }

    /**
     * Once the loop has stopped, takes over the check for blocked threads until all items have run. A listener that
     * blocks gets one second.
     */
    synchronized void close() {
        boolean interrupted = Thread.interrupted();
        for (int checks = 0; !threads.isShutdown(); checks = running == runningAtLastCheck ? checks + 1 : 0) {
            boolean stuck = running != null && checks > (running.canBeOvertaken() ? 0 : CLOSING_CHECKS);
            if (queue.isEmpty() && (drainerToken == null || stuck)) {
                threads.shutdown();
                break;
            }
            if (running != null && stuck) {
                running.abandon();
            }
            if (drainerToken == null || stuck) {
                takeOver();
            }
            runningAtLastCheck = running;
            try {
                wait(WATCH_MILLIS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void start() {
        if (drainerToken == null) {
            takeOver();
        }
        watch.request();
    }

    private synchronized void watch() {
        if (!queue.isEmpty()) {
            if (running != null
                    && running == runningAtLastCheck
                    && running.canBeOvertaken()
                    && threadCount < MAX_THREADS) {
                takeOver();
            }
            watch.request();
        }
        runningAtLastCheck = running;
    }

    private synchronized void takeOver() {
        Object next = new Object();
        drainerToken = next;
        running = null;
        threadCount++;
        threads.execute(() -> drain(next));
    }

    private void drain(Object token) {
        ownThread.set(true);
        for (Item item = next(token); item != null; item = next(token)) {
            item.run();
        }
    }

    private synchronized @Nullable Item next(Object token) {
        if (drainerToken == token) {
            running = queue.poll();
            if (running != null) {
                return running;
            }
            drainerToken = null;
        }
        threadCount--;
        return null;
    }
}
