package dev.rookery.internal.simulator;

import dev.rookery.Node;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.state.Accident;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** One life of one process: a replica's or a client's. */
final class Host implements Loop {
    static final int NO_PARTITION = Integer.MIN_VALUE;

    final int partition;

    private final Agenda agenda;
    private final Network network;
    private final Queue<Runnable> missed = new ArrayDeque<>();
    private int freezes;
    private Consumer<Accident> onAccident = accident -> {
        throw accident;
    };
    private boolean alive = true;

    Host(Agenda agenda, Network network, int partition) {
        this.agenda = agenda;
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
        return agenda.nowMicros() / 1000;
    }

    @Override
    public Link connect(Node node, Link.Listener listener) {
        return network.connect(this, node, listener);
    }

    void after(long delayMicros, Runnable task) {
        agenda.after(delayMicros, () -> enter(task));
    }

    /** By default, a replica that stops itself ends the run. */
    void onAccident(Consumer<Accident> handler) {
        onAccident = handler;
    }

    boolean isAlive() {
        return alive;
    }

    /** As a long pause for garbage collection does. */
    void freeze(long micros) {
        freezes++;
        agenda.after(micros, () -> {
            freezes--;
            while (freezes == 0 && !missed.isEmpty()) {
                enter(missed.remove());
            }
        });
    }

    void kill() {
        alive = false;
        network.sever(wire -> wire.host.equals(this));
    }

    private void enter(Runnable task) {
        if (alive && freezes > 0) {
            missed.add(task);
        } else if (alive) {
            try {
                task.run();
            } catch (Accident accident) {
                onAccident.accept(accident);
            }
        }
    }
}
