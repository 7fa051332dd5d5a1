package dev.rookery.internal.transport;

import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jctools.queues.MpscUnboundedArrayQueue;

/**
 * Carries items from any thread to a loop, in order, with one wake-up for many. Its user bounds how many are on the way.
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

    /** Hands over what has been posted. For the loop's thread. */
    public void drain() {
        // Cleared first, so that a sender that sees the flag set has its item taken by this pass.
        draining.set(false);
        for (int left = queue.size(); left > 0; left--) {
            receiver.accept(queue.remove());
        }
    }
}
