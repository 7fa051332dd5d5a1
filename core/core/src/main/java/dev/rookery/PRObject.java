package dev.rookery;

import dev.rookery.internal.execution.ObjectHeader;
import org.jspecify.annotations.Nullable;

/**
 * A piece of replicated state (a partially replicated object). The library holds it under a key, as its encoding: every field that is neither static nor transient, or its own {@link Codec}.
 *
 * <p>It needs a constructor without parameters. It refers to another {@code PRObject} by {@link Ref} or by key. Each
 * command decodes a copy of its own, so only what is encoded lasts from one command to the next.
 *
 * <p>If it is woven with {@code rookery-weaving}, it may also hold plain references to others, which are stored as key
 * and name and followed across partitions. A class is <em>linked</em> if it holds such a reference, can be the target
 * of one, or has a {@link ReadOnly} or {@link LocalMethodCall} method.
 */
public abstract class PRObject extends ObjectHeader {
    protected PRObject() {}

    /**
     * Override this method in a class whose objects are too large to decode and encode for each command. They then stay
     * decoded, and commands change them in place. The method is called before a command first changes the object, and
     * returns an action that restores its current value, in case the command fails.
     *
     * <p>The library cannot check such an object after each command. The class must see to it that its objects can always
     * be encoded, share no mutable value with another, and behave the same once decoded again. A linked class never stays
     * decoded.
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
