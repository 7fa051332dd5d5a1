package dev.rookery.internal.scheduling;

import java.util.function.BooleanSupplier;

/**
 * Work that a {@link SchedulingAlgorithm} does in the background, on a thread of its own. No submitted task ever waits
 * for background work, so a scheduler can be stalled or done while that work continues.
 */
public abstract class BackgroundTask {
    final String name;
    private final WorkerParking sleeper = new WorkerParking(1);

    /** The name becomes the suffix of the thread's name. */
    protected BackgroundTask(String name) {
        this.name = name;
    }

    /** Does one piece of work without waiting, and says whether there was any. */
    protected abstract boolean step();

    /** Whether a step is worth trying. If not, the thread may sleep until it is woken. */
    protected abstract boolean hasWork();

    /** How long the thread pauses before each step. */
    protected long pauseNanos() {
        return 0;
    }

    /** Wakes the thread. Any thread calls this after it has made work for this background task. */
    public final void wake() {
        sleeper.wake(0);
    }

    /** Whether {@link #wake} is needed. The caller has published its work, with a full fence. */
    protected final boolean isSleeping() {
        return sleeper.needsWaking();
    }

    final void sleep(BooleanSupplier reasonToWake) {
        sleeper.sleep(0, reasonToWake);
    }
}
