package dev.rookery.internal.environment;

import dev.rookery.internal.transport.EventLoop;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Runs each task on the loop, within the call that submits it. A parked task holds up all later tasks until it is resumed.
 * The replica's capacity bounds the queue.
 */
public final class InLineScheduler implements Scheduler {
    private final Queue<Task> unfinished = new ArrayDeque<>();
    private final EventLoop loop;
    private final Consumer<Task> onSubmit;
    private boolean parked;

    public InLineScheduler(EventLoop loop, Consumer<Task> onSubmit) {
        this.loop = loop;
        this.onSubmit = onSubmit;
    }

    @Override
    public boolean trySubmit(Task task) {
        submit(task);
        return true;
    }

    @Override
    public void submit(Task task) {
        onSubmit.accept(task);
        unfinished.add(task);
        if (unfinished.size() == 1) {
            runUntilParked();
        }
    }

    @Override
    public void awaitDone() {}

    @Override
    public boolean isStalled() {
        return parked || unfinished.isEmpty();
    }

    @Override
    public void close() {}

    private void runUntilParked() {
        parked = false;
        while (!parked && !unfinished.isEmpty()) {
            parked = unfinished.element().run(() -> loop.execute(this::runUntilParked)) == Task.Status.PARKED;
            if (!parked) {
                unfinished.remove();
            }
        }
    }
}
