package dev.rookery.internal.scheduling;

import java.util.function.BooleanSupplier;

/**
 * Work that a {@link SchedulingAlgorithm} does in the background, on a thread of its own. No task ever waits for it, so a scheduler can
 * be stalled or done while its chores go on.
 */
public abstract class BackgroundTask {
    final String name;
    private final WorkerParking sleeper = new WorkerParking(1);

    /** The name ends that of its thread. */
    protected BackgroundTask(String name) {
        this.name = name;
    }

    /** Does one piece of work without waiting, and says whether there was any. */
    protected abstract boolean step();

    /** Whether a step is worth trying. If not, it may sleep until it is woken. */
    protected abstract boolean hasWork();

    /** How long its thread rests before each step. */
    protected long pauseNanos() {
        return 0;
    }

    /** To call after making work for it, on any thread. */
    public final void wake() {
        sleeper.wake(0);
    }

    final void sleep(BooleanSupplier reasonToWake) {
        sleeper.sleep(0, reasonToWake);
    }
}
