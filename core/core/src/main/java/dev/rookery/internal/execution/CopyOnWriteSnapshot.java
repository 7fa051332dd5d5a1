package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.store.ObjectStore;
import org.jspecify.annotations.Nullable;

/**
 * Passes each object to a sink exactly once, as it was at one point of the command order, while later commands keep
 * running.
 *
 * <p>Each command after that point has a reference to this snapshot, and {@linkplain #preserve preserves} an object
 * before it changes, replaces or removes it. By then all earlier commands on that key are done, so the object has its
 * value as of the snapshot. Once all earlier commands are done, {@link #finish} visits the remaining objects. No
 * command waits for the snapshot to end, and the state is not copied.
 */
public final class CopyOnWriteSnapshot {
    private final int number;
    private volatile ObjectStore.@Nullable Visitor sink;

    private CopyOnWriteSnapshot(int number, ObjectStore.@Nullable Visitor sink) {
        this.number = number;
        this.sink = sink;
    }

    /** For the commands before a store's first snapshot. */
    public static CopyOnWriteSnapshot none() {
        return new CopyOnWriteSnapshot(0, null);
    }

    /**
     * Begins the next snapshot, once this one is finished or abandoned. The sink is called from many threads, and must
     * not throw.
     */
    public CopyOnWriteSnapshot next(ObjectStore.Visitor nextSink) {
        return new CopyOnWriteSnapshot(number + 1, nextSink);
    }

    /**
     * Passes every object that has not been preserved to the sink, and ends the snapshot. After each object it calls
     * {@code afterEachObject}, with no lock held.
     */
    public void finish(ObjectStore store, Runnable afterEachObject) {
        store.forEach((key, name, object) -> {
            if (isOpen()) {
                preserve(key, name, object);
                afterEachObject.run();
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
        ObjectHeader header = object;
        synchronized (header) {
            if (header.capturedBy < number) {
                to.visit(key, name, object);
                header.capturedBy = number;
            }
        }
    }

    /** Marks an object that is stored after this snapshot's point, and so is not part of the snapshot. */
    public void exclude(ObjectHeader header) {
        header.capturedBy = number;
    }
}
