package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import org.jspecify.annotations.Nullable;

/** The library's fields in a {@link PRObject}, hidden from users. */
public abstract class ObjectHeader {
    private static final int NEVER_STORED = -1;

    /**
     * The number of the newest {@link CopyOnWriteSnapshot} that has this object's old value, or that began before the
     * object was stored. It also tells whether the object has ever been stored, since a separate field would cost most
     * objects eight bytes.
     */
    transient int capturedBy = NEVER_STORED;

    /** Null unless the object's class is {@linkplain LinkedClasses linked} and the object has a key. */
    transient @Nullable ReferenceHandle handle;

    protected ObjectHeader() {}

    /**
     * Whether the object has ever been stored. An object that was stored twice would be two objects after a restore.
     */
    static boolean wasStored(ObjectHeader object) {
        return object.capturedBy != NEVER_STORED;
    }

    static void markStored(ObjectHeader object) {
        if (!wasStored(object)) {
            object.capturedBy = 0;
        }
    }

    protected abstract @Nullable Runnable prepareUndo();

    protected abstract byte @Nullable [] getDiff(PRObject older);

    protected abstract void updateFromDiff(byte[] diff);
}
