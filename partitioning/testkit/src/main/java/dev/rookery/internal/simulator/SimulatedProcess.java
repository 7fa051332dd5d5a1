package dev.rookery.internal.simulator;

import dev.rookery.Node;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** One process of a replica or a client, from its start until it is killed. */
final class SimulatedProcess implements EventLoop {
    static final int NO_PARTITION = Integer.MIN_VALUE;

    final int partition;

    private final EventQueue events;
    private final SimulatedNetwork network;
    private final Queue<Runnable> missed = new ArrayDeque<>();
    private int freezes;
    private Consumer<ReplicaFatalError> onFatalError = error -> {
        throw error;
    };

    private boolean alive = true;
    private boolean onLoop;
    private boolean refusesConnections;

    SimulatedProcess(EventQueue events, SimulatedNetwork network, int partition) {
        this.events = events;
        this.network = network;
        this.partition = partition;
    }

    @Override
    public void execute(Runnable task) {
        after(0, task);
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        after(1000 * delayMillis, task);
    }

    @Override
    public long monotonicMillis() {
        return events.nowMicros() / 1000;
    }

    @Override
    public Link connect(Node node, Link.Listener listener) {
        return network.connect(this, node, listener);
    }

    void after(long delayMicros, Runnable task) {
        events.after(delayMicros, () -> enter(task));
    }

    /** Sets the handler of a replica's fatal error. By default such an error fails the run. */
    void onFatalError(Consumer<ReplicaFatalError> handler) {
        onFatalError = handler;
    }

    /** Sets whether the process may rightly find a frame malformed, which then only breaks its link. */

    /** Whether the code that runs now stands for the event loop's thread. */
    boolean isOnLoop() {
        return onLoop;
    }

    /** Runs the work of another thread, or a check of the simulator's own. */
    void offLoop(Runnable work) {
        boolean before = onLoop;
        onLoop = false;
        try {
            work.run();
        } finally {
            onLoop = before;
        }
    }

    boolean isAlive() {
        return alive;
    }

    boolean acceptsConnections() {
        return alive && !refusesConnections;
    }

    /** Makes the process refuse connections, and breaks those that it has; or ends that. */
    void refuseConnections(boolean refuses) {
        refusesConnections = refuses;
        if (refuses) {
            network.sever(wire -> wire.process.equals(this));
        }
    }

    /** Pauses the process, as a long garbage collection does. */
    void freeze(long micros) {
        freezes++;
        events.after(micros, () -> {
            freezes--;
            while (freezes == 0 && !missed.isEmpty()) {
                enter(missed.remove());
            }
        });
    }

    void kill() {
        alive = false;
        network.sever(wire -> wire.process.equals(this));
    }

    private void enter(Runnable task) {
        if (alive && freezes > 0) {
            missed.add(task);
        } else if (alive) {
            onLoop = true;
            try {
                task.run();
            } catch (ReplicaFatalError error) {
                onFatalError.accept(error);
            } finally {
                onLoop = false;
            }
        }
    }
}
