package dev.rookery.internal.state;

import dev.rookery.PRObject;
import org.jspecify.annotations.Nullable;

/** The library's side of a {@link PRObject}, kept out of the users' sight. */
public abstract class Resident {
    /** Whether it has ever been given a place. An object with two places would be two objects after a restore. */
    transient boolean placed;

    /** The newest {@link Capture} that has this object's old value, or that began before the object was stored. */
    transient int capturedBy;

    /** Null unless its class is {@linkplain LinkedClasses linked} and it has a place. */
    transient @Nullable Link link;

    protected Resident() {}

    protected abstract @Nullable Runnable prepareUndo();

    protected abstract byte @Nullable [] getDiff(PRObject older);

    protected abstract void updateFromDiff(byte[] diff);
}
