package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import org.jspecify.annotations.Nullable;

/** The library's side of a {@link PRObject}, kept out of the users' sight. */
public abstract class ObjectHeader {
    private static final int UNPLACED = -1;

    /**
     * The newest {@link CopyOnWriteSnapshot} that has this object's old value, or that began before the object was stored. It also tells
     * whether the object has had a place, since a field for that would cost most objects eight bytes.
     */
    public transient int capturedBy = UNPLACED;

    /** Null unless its class is {@linkplain LinkedClasses linked} and it has a place. */
    transient @Nullable ReferenceHandle link;

    protected ObjectHeader() {}

    /** Whether it has ever been given a place. An object with two places would be two objects after a restore. */
    static boolean isPlaced(ObjectHeader object) {
        return object.capturedBy != UNPLACED;
    }

    static void place(ObjectHeader object) {
        if (!isPlaced(object)) {
            object.capturedBy = 0;
        }
    }

    protected abstract @Nullable Runnable prepareUndo();

    protected abstract byte @Nullable [] getDiff(PRObject older);

    protected abstract void updateFromDiff(byte[] diff);
}
