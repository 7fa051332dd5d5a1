package dev.rookery.internal.transport;

/** An action that runs once, a little later, however often it was requested meanwhile. Batching is built on this. */
public final class CoalescingTask {
    private final EventLoop loop;
    private final long delayMillis;
    private final Runnable run;
    private boolean requested;

    /** Runs after the loop's current work. */
    public CoalescingTask(EventLoop loop, Runnable action) {
        this(loop, 0, action);
    }

    public CoalescingTask(EventLoop loop, long delayMillis, Runnable action) {
        this.loop = loop;
        this.delayMillis = delayMillis;
        this.run = () -> {
            requested = false;
            action.run();
        };
    }

    public void request() {
        if (requested) {
            return;
        }
        requested = true;
        if (delayMillis == 0) {
            loop.execute(run);
        } else {
            loop.schedule(delayMillis, run);
        }
    }
}
