package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.codec.UnknownFieldHolder;
import org.jspecify.annotations.Nullable;

/** The library's fields in a {@link PRObject}, hidden from users. */
public abstract class ObjectHeader extends UnknownFieldHolder {
    /** The token of the {@link WorkingSet} that has decoded or stored this instance, or null. */
    transient @Nullable Object owner;

    /** Null unless the object's class is {@linkplain LinkedClasses linked} and the object has a key. */
    transient @Nullable ReferenceHandle handle;

    /** Whether the instance has been stored among {@link RetainedInstances}. */
    transient boolean retained;

    protected ObjectHeader() {}

    protected abstract @Nullable Runnable prepareUndo();

    protected abstract byte @Nullable [] getDiff(PRObject older);

    protected abstract void updateFromDiff(byte[] diff);
}
