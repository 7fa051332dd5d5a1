package dev.rookery;

import dev.rookery.internal.state.Resident;
import org.jspecify.annotations.Nullable;

/**
 * A piece of replicated state (a partially replicated object). The library holds it under a key, and undoes, copies and
 * digests it through its encoding: every field that is neither static nor transient, or its own {@link Codec}.
 *
 * <p>It needs a constructor without parameters. It refers to another {@code PRObject} by {@link Ref} or by key, and
 * shares no mutable value with one. Handlers must not keep it from one command to the next.
 */
public abstract class PRObject extends Resident {
    protected PRObject() {}

    /**
     * Called before a command first changes this object. Returns an action that puts it back as it is now, in case the
     * command fails. The default is null, for which the library keeps an encoded copy; a large object can do better.
     */
    @Override
    protected @Nullable Runnable prepareUndo() {
        return null;
    }
}
