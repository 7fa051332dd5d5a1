package dev.rookery.internal.transport;

import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jctools.queues.MpscUnboundedArrayQueue;

/**
 * Carries items from any thread to a loop, in order, with one wake-up for many items. The caller must bound the number
 * in flight.
 */
public final class Mailbox<T> {
    private static final int CHUNK = 1024;

    private final Queue<T> queue = new MpscUnboundedArrayQueue<>(CHUNK);
    private final AtomicBoolean draining = new AtomicBoolean();
    private final EventLoop loop;
    private final Consumer<T> receiver;
    private final Runnable drain = this::drain;

    public Mailbox(EventLoop loop, Consumer<T> receiver) {
        this.loop = loop;
        this.receiver = receiver;
    }

    public void post(T item) {
        queue.add(item);
        if (!draining.get() && draining.compareAndSet(false, true)) {
            loop.execute(drain);
        }
    }

    /** Passes the posted items to the receiver. For the loop's thread only. */
    public void drain() {
        // Cleared first, so that a sender that sees the flag set has its item taken by this pass.
        draining.set(false);
        for (int left = queue.size(); left > 0; left--) {
            receiver.accept(queue.remove());
        }
    }
}
