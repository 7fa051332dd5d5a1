package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.store.ObjectStore;
import org.jspecify.annotations.Nullable;

/**
 * Hands over each object exactly once, as it was at one point of the command order, while later commands go on.
 *
 * <p>Each command after that point knows this capture, and {@linkplain #preserve preserves} an object before it changes,
 * replaces or removes it. By then all earlier commands on that key are done, so the value is the right one. Once all
 * earlier commands are done, {@link #finish} walks over the rest. Nothing waits, and no second copy of the state is made.
 */
public final class CopyOnWriteSnapshot {
    private final int number;
    private volatile ObjectStore.@Nullable Visitor sink;

    private CopyOnWriteSnapshot(int number, ObjectStore.@Nullable Visitor sink) {
        this.number = number;
        this.sink = sink;
    }

    /** For the commands before a store's first capture. */
    public static CopyOnWriteSnapshot none() {
        return new CopyOnWriteSnapshot(0, null);
    }

    /** Begins the next capture, once this one is over or abandoned. The sink is called from many threads, and must not throw. */
    public CopyOnWriteSnapshot next(ObjectStore.Visitor nextSink) {
        return new CopyOnWriteSnapshot(number + 1, nextSink);
    }

    /** Hands over all that has not been preserved, and ends the capture. After each object it calls {@code breathe}, with no lock held. */
    public void finish(ObjectStore store, Runnable breathe) {
        store.forEach((key, name, object) -> {
            if (isOpen()) {
                preserve(key, name, object);
                breathe.run();
            }
        });
        abandon();
    }

    public void abandon() {
        sink = null;
    }

    private boolean isOpen() {
        return sink != null;
    }

    public void preserve(String key, String name, PRObject object) {
        ObjectStore.Visitor to = sink;
        if (to == null) {
            return;
        }
        ObjectHeader resident = object;
        synchronized (resident) {
            if (resident.capturedBy < number) {
                to.visit(key, name, object);
                resident.capturedBy = number;
            }
        }
    }

    /** Marks an object that is stored after this capture's point, and so is no part of it. */
    public void exclude(ObjectHeader resident) {
        resident.capturedBy = number;
    }
}
