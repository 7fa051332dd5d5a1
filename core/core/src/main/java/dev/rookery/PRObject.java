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
 * <p>If it is woven with {@code rookery-weaving}, it may also hold plain references to others, which are stored as key and
 * name and followed across partitions. A class is <em>linked</em> if it holds such a reference, can be the target of one,
 * or has a {@link ReadOnly} or {@link LocalMethodCall} method. Each command gets its own copy of a linked object.
 */
public abstract class PRObject extends ObjectHeader {
    protected PRObject() {}

    /**
     * Called before a command first changes this object. Returns an action that puts it back as it is now, in case the
     * command fails. The default is null, for which the library keeps an encoded copy; a large object can do better.
     * A linked class needs no undo, and is never asked.
     */
    @Override
    protected @Nullable Runnable prepareUndo() {
        return null;
    }

    /**
     * What another partition needs to bring its {@linkplain Caching cached} copy, {@code older}, up to this object; or null
     * to send all of it, which is the default. It must depend on the two objects alone, and change neither. A diff that does
     * not give this object exactly is not used.
     */
    @Override
    protected byte @Nullable [] getDiff(PRObject older) {
        return null;
    }

    /** Applies what {@link #getDiff} gave. Override both or neither. */
    @Override
    protected void updateFromDiff(byte[] diff) {
        throw new IllegalStateException(getClass().getName() + " overrides getDiff, but not updateFromDiff.");
    }
}
