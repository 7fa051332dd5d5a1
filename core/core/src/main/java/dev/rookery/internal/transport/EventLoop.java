package dev.rookery.internal.transport;

import dev.rookery.Node;
import java.util.concurrent.Executor;

/** One thread with a clock and a network. Only {@link #execute} may be called from another thread. */
public interface EventLoop extends Executor {
    /** Runs the task later, in order. Once the loop has stopped, does nothing. */
    @Override
    void execute(Runnable task);

    void schedule(long delayMillis, Runnable task);

    /** A clock for measuring delays, which never goes back. */
    long monotonicMillis();

    /**
     * Opens a connection. Frames may be sent at once; if the connection fails, the listener is told that the link
     * broke.
     */
    Link connect(Node node, Link.Listener listener);
}
