package dev.rookery.internal.host;

import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Loop;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Completes futures away from the client's loop. One thread does it all while callbacks are quick; each time that the
 * queue is seen standing still, another joins, so a callback that blocks holds up the rest for a moment only.
 */
final class Callbacks {
    private static final int MAX_THREADS = 256;
    private static final long WATCH_MILLIS = 5;

    /** A call stays open until it is taken from here, so the limit on open calls bounds this. */
    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();

    private final AtomicInteger draining = new AtomicInteger();
    private final ExecutorService threads =
            Executors.newCachedThreadPool(new DefaultThreadFactory("rookery-callback", true));
    private final Deferred start;
    private final Deferred watch;
    private @Nullable Runnable headAtLastLook;

    Callbacks(Loop loop) {
        start = new Deferred(loop, this::start);
        watch = new Deferred(loop, WATCH_MILLIS, this::watch);
    }

    /** For the loop's thread. */
    void add(Runnable completion) {
        queue.add(completion);
        start.request();
    }

    /** Completes what is left on this thread, once the loop has stopped. It does not wait for callbacks that block. */
    void close() {
        threads.shutdown();
        runAll();
    }

    private void start() {
        if (draining.compareAndSet(0, 1)) {
            threads.execute(this::drain);
        }
        watch.request();
    }

    private void watch() {
        Runnable head = queue.peek();
        if (head != null) {
            if (head == headAtLastLook && draining.get() < MAX_THREADS) {
                draining.incrementAndGet();
                threads.execute(this::drain);
            }
            watch.request();
        }
        headAtLastLook = head;
    }

    private void drain() {
        do {
            runAll();
            draining.decrementAndGet();
        } while (!queue.isEmpty() && draining.compareAndSet(0, 1));
    }

    private void runAll() {
        for (Runnable next = queue.poll(); next != null; next = queue.poll()) {
            next.run();
        }
    }
}
