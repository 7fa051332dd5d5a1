package dev.rookery;

import dev.rookery.internal.execution.ObjectHeader;
import org.jspecify.annotations.Nullable;

/**
 * A piece of replicated state (a partially replicated object). The library holds it under a key, and undoes, copies and
 * digests it through its encoding: every field that is neither static nor transient, or its own {@link Codec}.
 *
 * <p>It needs a constructor without parameters. It refers to another {@code PRObject} by {@link Ref} or by key, and
 * shares no mutable value with one. Handlers must not keep it from one command to the next.
 *
 * <p>If it is woven with {@code rookery-weaving}, it may also hold plain references to others, which are stored as key
 * and name and followed across partitions. A class is <em>linked</em> if it holds such a reference, can be the target
 * of one, or has a {@link ReadOnly} or {@link LocalMethodCall} method. Each command gets its own copy of a linked
 * object.
 */
public abstract class PRObject extends ObjectHeader {
    protected PRObject() {}

    /**
     * Called before a command first changes this object. Returns an action that restores the object's current value, in
     * case the command fails. The default returns null, and the library then keeps an encoded copy; a large object may
     * have a cheaper way. This method is never called for a linked class, which needs no undo.
     */
    @Override
    protected @Nullable Runnable prepareUndo() {
        return null;
    }

    /**
     * Returns the diff that another partition needs to update its {@linkplain Caching cached} copy, {@code older}, to
     * this object; or null to send the whole object, which is the default. The diff must depend on the two objects
     * alone, and the method must change neither. A diff that does not reproduce this object exactly is not used.
     */
    @Override
    protected byte @Nullable [] getDiff(PRObject older) {
        return null;
    }

    /** Applies a diff from {@link #getDiff}. Override both methods or neither. */
    @Override
    protected void updateFromDiff(byte[] diff) {
        throw new IllegalStateException(getClass().getName() + " overrides getDiff, but not updateFromDiff.");
    }
}
