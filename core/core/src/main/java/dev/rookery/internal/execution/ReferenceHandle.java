package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.Ref;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.ReferenceResolver;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Ties an instance of a linked class to its key and name, and to its transaction. Woven code calls the static
 * {@code before} methods, which do nothing for objects of other classes.
 */
public final class ReferenceHandle {
    enum State {
        /** The object has not been loaded: its fields are as its constructor left them. */
        HOLLOW,
        FULL,
        /** The transaction has deleted or replaced the object. */
        GONE
    }

    final ReferenceResolver.Target target;
    final PRObject object;
    /** Null if the object was decoded outside a transaction. */
    final @Nullable IdentityMap identityMap;

    State state = State.HOLLOW;
    boolean mayWrite;
    /** The encoding that the object was loaded from; null if the transaction has created its whole value. */
    @Nullable
    ByteSlice original;
    /** The fields assigned while the object was hollow. */
    Set<String> overwritten = Set.of();

    ReferenceHandle(ReferenceResolver.Target target, PRObject object, @Nullable IdentityMap identityMap) {
        this.target = target;
        this.object = object;
        this.identityMap = identityMap;
        ObjectHeader header = object;
        header.handle = this;
    }

    /** Before a read-only method, or the reading of a field. */
    public static void beforeRead(ObjectHeader object, String member) {
        ReferenceHandle handle = object.handle;
        if (handle != null) {
            handle.owner().read(handle, member);
        }
    }

    /** Before any other method. */
    public static void beforeCall(ObjectHeader object, String method) {
        ReferenceHandle handle = object.handle;
        if (handle != null) {
            handle.owner().write(handle, method);
        }
    }

    public static void beforeAssignment(ObjectHeader object) {
        ReferenceHandle handle = object.handle;
        if (handle != null) {
            handle.owner().write(handle, null);
        }
    }

    /** Before an assignment in a {@link dev.rookery.LocalMethodCall} method. */
    public static void beforeOverwrite(ObjectHeader object, String field) {
        ReferenceHandle handle = object.handle;
        if (handle != null) {
            handle.owner().overwrite(handle, field);
        }
    }

    /** As {@link Ref#of}. */
    public static <T extends PRObject> Ref<T> refOf(T object) {
        ReferenceResolver.Target target = of(object).target;
        return Ref.to(target.key(), target.name());
    }

    static ReferenceHandle of(ObjectHeader object) {
        ReferenceHandle handle = object.handle;
        if (handle == null) {
            String name = object.getClass().getSimpleName();
            throw new IllegalStateException(
                    object.owner != null
                            ? "This " + name + " does not know its key, as no plain reference can lead to its class;"
                                    + " use Ref.to(key)."
                            : "A new " + name + " is referred to, but has no key; put(...) it in the same command.");
        }
        return handle;
    }

    void noteOverwritten(String field) {
        if (overwritten.isEmpty()) {
            overwritten = new HashSet<>();
        }
        overwritten.add(field);
    }

    IllegalStateException usedOutsideHandler() {
        return new IllegalStateException("A reference to " + this
                + " was followed outside its handler. Constructors, codecs, getDiff, other threads, later commands,"
                + " and the hashCode or compareTo of a set's elements cannot do that; use Ref.of(object) there.");
    }

    @Override
    public String toString() {
        return "the " + object.getClass().getSimpleName() + " at " + Transaction.describe(target.key(), target.name());
    }

    private IdentityMap owner() {
        if (identityMap == null || !identityMap.isOpenToThisThread()) {
            throw usedOutsideHandler();
        }
        return identityMap;
    }
}
