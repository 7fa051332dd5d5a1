package dev.rookery.internal.client.runtime;

import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Bounds the results that a client has received and not yet handed over. The {@link InFlightLimiter} estimates sizes
 * from earlier results, so thousands of calls may be open when results turn large. Beyond the bound the client stops
 * reading, and the replicas hold the rest.
 */
final class ResultBacklog {
    private static final long CHECK_MILLIS = 5;

    private final long maxBytes;
    private final long lowWatermarkBytes;
    private final Consumer<Boolean> pauseReading;
    private final CoalescingTask check;
    private final AtomicLong bytes = new AtomicLong();
    /** For the loop's thread. */
    private boolean paused;

    ResultBacklog(EventLoop loop, long maxBytes, Consumer<Boolean> pauseReading) {
        this.maxBytes = maxBytes;
        this.lowWatermarkBytes = maxBytes / 4;
        this.pauseReading = pauseReading;
        this.check = new CoalescingTask(loop, CHECK_MILLIS, this::pauseWhileFull);
    }

    /** For the loop's thread. */
    void add(int resultBytes) {
        bytes.addAndGet(resultBytes);
        pauseWhileFull();
    }

    /** For any thread. */
    void remove(int resultBytes) {
        long left = bytes.addAndGet(-resultBytes);
        if (left <= lowWatermarkBytes && left + resultBytes > lowWatermarkBytes) {
            synchronized (this) {
                notifyAll();
            }
        }
    }

    /**
     * Waits until there is room for the results of a full window. A thread that delivers results must not call this.
     */
    synchronized void awaitRoom() throws InterruptedException {
        while (bytes.get() > lowWatermarkBytes) {
            wait();
        }
    }

    private void pauseWhileFull() {
        boolean full = bytes.get() > maxBytes;
        if (full != paused) {
            paused = full;
            pauseReading.accept(full);
        }
        if (full) {
            check.request();
        }
    }
}
