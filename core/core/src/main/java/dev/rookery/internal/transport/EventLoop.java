package dev.rookery.internal.transport;

import dev.rookery.Node;
import java.util.concurrent.Executor;

/** One thread with a clock and a network. Only {@link #execute} may be called from another thread. */
public interface EventLoop extends Executor {
    /** Runs the task later, in order. Once the loop has stopped, does nothing. */
    @Override
    void execute(Runnable task);

    void schedule(long delayMillis, Runnable task);

    /** For measuring delays; it never goes back. */
    long monotonicMillis();

    /** Opens a connection. Frames may be sent at once; if it cannot be made, the listener hears that it closed. */
    Link connect(Node node, Link.Listener listener);
}
