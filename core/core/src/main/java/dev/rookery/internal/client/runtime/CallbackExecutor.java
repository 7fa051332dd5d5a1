package dev.rookery.internal.client.runtime;

import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jctools.queues.SpscUnboundedArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Completes futures and calls listeners in order, off the client's loop. One thread, the drainer, does so at a time. If
 * it is found blocked in a future's callbacks, another takes over, so a blocking callback delays the rest only briefly.
 *
 * <p>For a short run of items the drainer is the loop's own thread, if the loop allows it. That saves two wake-ups.
 *
 * <p>An item that others follow may leave it to the executor to wake other threads: see {@link #willFlush}.
 */
final class CallbackExecutor {
    /** One piece of work. */
    interface Item extends Runnable {
        /** Whether later items may start while this one is still running. */
        boolean canBeOvertaken();

        /** Called when later items start although this one is still running, because the client is closing. */
        default void abandon() {}
    }

    /**
     * As {@link dev.rookery.internal.socket.ClientLoop#tryRunInline}. The thread must be a
     * {@link ClientThread}.
     */
    interface InlineExecutor {
        boolean tryRunInline(Runnable task, Runnable ifReplaced);
    }

    /** A longer run is worth another thread, which can work while the loop does. */
    private static final int MAX_INLINE_ITEMS = 128;

    private static final int MAX_THREADS = 256;
    private static final long WATCH_MILLIS = 5;
    private static final int CLOSING_CHECKS = 200;
    private static final int QUEUE_CHUNK = 1024;
    private static final long FLUSH_NANOS = 500_000;
    private static final int ITEMS_PER_CLOCK_READING = 8;

    /** The limits on open calls and on undelivered events bound this. Only the drainer takes from it. */
    private final Queue<Item> queue = new SpscUnboundedArrayQueue<>(QUEUE_CHUNK);

    private final AtomicBoolean hasDrainer = new AtomicBoolean();
    /** The drainer's item. Whoever clears this decides who drains on: the item's thread, or a new one. */
    private final AtomicReference<@Nullable Item> running = new AtomicReference<>();

    private final AtomicInteger threadCount = new AtomicInteger();
    private final ExecutorService threads =
            Executors.newCachedThreadPool(task -> new ClientThread(task, "rookery-callback"));
    private final Runnable drain = this::drain;
    private final Runnable flush;
    private final InlineExecutor inlineExecutor;
    private final Runnable watchAtOnce;
    private final CoalescingTask start;
    private final CoalescingTask watch;
    /** For the loop's thread. */
    private @Nullable Item runningAtLastCheck;

    /** @param flush wakes the threads that items have left asleep; it runs on any thread */
    CallbackExecutor(EventLoop loop, InlineExecutor inlineExecutor, Runnable flush) {
        this.inlineExecutor = inlineExecutor;
        this.watchAtOnce = () -> loop.execute(this::watch);
        this.flush = flush;
        this.start = new CoalescingTask(loop, this::start);
        this.watch = new CoalescingTask(loop, WATCH_MILLIS, this::watch);
    }

    /** A callback of one client may wait for another client, so this is false on the other's threads. */
    boolean isCallingBack() {
        return Thread.currentThread() instanceof ClientThread thread && thread.executor == this;
    }

    /**
     * Whether this thread is the drainer and has more items to run. The flush action is then sure to run soon: after
     * those items, within a millisecond if they are short, and at the next check if one blocks.
     */
    boolean willFlush() {
        return Thread.currentThread() instanceof ClientThread thread
                && thread.executor == this
                && thread.item == running.get()
                && !queue.isEmpty();
    }

    /** For the loop's thread. */
    void add(Item item) {
        queue.add(item);
        start.request();
    }

    /**
     * Once the loop has stopped, takes over the check for blocked threads until all items have run. A listener that
     * blocks gets one second.
     */
    synchronized void close() {
        boolean interrupted = Thread.interrupted();
        Item before = null;
        for (int checks = 0; !threads.isShutdown(); ) {
            boolean allStarted = queue.isEmpty();
            Item item = running.get();
            checks = item == before ? checks + 1 : 0;
            before = item;
            boolean stuck = item != null && checks > (item.canBeOvertaken() ? 0 : CLOSING_CHECKS);
            flush.run();
            if (allStarted && (stuck || !hasDrainer.get())) {
                threads.shutdown();
                break;
            }
            if (item != null && stuck) {
                item.abandon();
                overtake(item);
            }
            if (hasDrainer.compareAndSet(false, true)) {
                spawn();
            }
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

    private void start() {
        if (hasDrainer.compareAndSet(false, true)) {
            if (queue.size() <= MAX_INLINE_ITEMS && inlineExecutor.tryRunInline(drain, watchAtOnce)) {
                threadCount.incrementAndGet();
                return;
            }
            spawn();
        }
        watch.request();
    }

    private void watch() {
        // Read before the flush, since an item relies on a later flush only while the queue is not empty.
        boolean hasMore = !queue.isEmpty();
        Item item = running.get();
        if (hasMore
                && item != null
                && item == runningAtLastCheck
                && item.canBeOvertaken()
                && threadCount.get() < MAX_THREADS) {
            overtake(item);
        }
        runningAtLastCheck = item;
        flush.run();
        if (hasMore) {
            watch.request();
        }
    }

    private void overtake(Item item) {
        if (running.compareAndSet(item, null)) {
            spawn();
        }
    }

    private void spawn() {
        threadCount.incrementAndGet();
        threads.execute(drain);
    }

    private void drain() {
        ClientThread thread = (ClientThread) Thread.currentThread();
        thread.executor = this;
        try {
            while (runQueued(thread)) {
                hasDrainer.set(false);
                // The loop starts no drainer for an item that it added while the flag was set.
                if (queue.isEmpty() || !hasDrainer.compareAndSet(false, true)) {
                    break;
                }
            }
        } finally {
            thread.executor = null;
            thread.item = null;
            threadCount.decrementAndGet();
            flush.run();
        }
    }

    /** Runs items until there are none. Returns false if this thread has been overtaken. */
    private boolean runQueued(ClientThread thread) {
        long flushedNanos = System.nanoTime();
        int count = 0;
        for (Item item = queue.poll(); item != null; item = queue.poll()) {
            thread.item = item;
            running.setRelease(item);
            item.run();
            if (!running.compareAndSet(item, null)) {
                return false;
            }
            if (++count % ITEMS_PER_CLOCK_READING == 0 && System.nanoTime() - flushedNanos > FLUSH_NANOS) {
                flush.run();
                flushedNanos = System.nanoTime();
            }
        }
        return true;
    }
}
