package dev.rookery.internal.raft;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Queues the host's calls into Ratis for the one thread that makes them. Ratis holds its locks while it waits for the
 * disk, so a host that called Ratis directly would hang whenever the disk does. Any thread may offer.
 */
final class CallQueue {
    /** Ratis refuses more proposals than this anyway. */
    private static final int MAX_CALLS = 4096;

    private record Call(int bytes, Runnable action) {}

    private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>(MAX_CALLS);
    private final AtomicLong queuedBytes = new AtomicLong();
    private final long maxBytes;

    CallQueue(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Returns false if the queue is full. The bytes count against the queue's limit until the call is made. */
    boolean offer(int bytes, Runnable action) {
        if (queuedBytes.addAndGet(bytes) <= maxBytes && calls.offer(new Call(bytes, action))) {
            return true;
        }
        queuedBytes.addAndGet(-bytes);
        return false;
    }

    /** Makes the next call, if there is one within the timeout. */
    void runNext(Duration timeout) throws InterruptedException {
        Call next = calls.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
        if (next != null) {
            queuedBytes.addAndGet(-next.bytes());
            next.action().run();
        }
    }
}
